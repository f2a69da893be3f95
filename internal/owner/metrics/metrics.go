// Package metrics counts what the pipeline does, for Prometheus.
package metrics

import (
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"gatebot/gate"
	"gatebot/internal/pipeline"
)

// Metrics is a pipeline.Observer. No label holds a chat, a person or text.
type Metrics struct {
	registry    *prometheus.Registry
	verdicts    *prometheus.CounterVec
	unavailable *prometheus.CounterVec
	decisions   prometheus.Histogram
	calls       *prometheus.HistogramVec
	wakes       *prometheus.CounterVec
	reloaded    prometheus.Gauge
}

// New returns metrics that are all at zero.
func New() *Metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	add := promauto.With(registry)
	m := &Metrics{
		registry: registry,
		verdicts: add.NewCounterVec(prometheus.CounterOpts{
			Name: "gatebot_verdicts_total", Help: "Messages judged. An album counts once.",
		}, []string{"action", "reason"}),
		unavailable: add.NewCounterVec(prometheus.CounterOpts{
			Name: "gatebot_unavailable_total", Help: "Times that a chat's model gave no decision.",
		}, []string{"cause"}),
		decisions: add.NewHistogram(prometheus.HistogramOpts{
			Name: "gatebot_decision_seconds", Help: "Time to a verdict, where a model was asked.",
			Buckets: prometheus.ExponentialBuckets(0.0001, 3, 12),
		}),
		calls: add.NewHistogramVec(prometheus.HistogramOpts{
			Name: "gatebot_agent_seconds", Help: "Time that an HTTP agent took over a turn.",
			Buckets: prometheus.ExponentialBuckets(0.1, 2, 13),
		}, []string{"agent", "outcome"}),
		wakes: add.NewCounterVec(prometheus.CounterOpts{
			Name: "gatebot_wakes_total", Help: "Wakings of an agent, by whether it was invited or a guess, and answered, declined or failed.",
		}, []string{"agent", "kind", "outcome"}),
		reloaded: add.NewGauge(prometheus.GaugeOpts{
			Name: "gatebot_config_reload_ok", Help: "0 if the last reload was refused.",
		}),
	}
	m.Reloaded(nil)
	return m
}

// Judged implements pipeline.Observer.
func (m *Metrics) Judged(v gate.Verdict, took time.Duration) {
	m.verdicts.WithLabelValues(string(v.Action), string(v.Reason)).Inc()
	if v.Shadow != nil {
		v = *v.Shadow
	}
	failed := v.Cause != "" && !v.Joined
	if failed {
		m.unavailable.WithLabelValues(string(v.Cause)).Inc()
	}
	if took > 0 && (failed || v.Scores != nil) {
		m.decisions.Observe(took.Seconds())
	}
}

// Called implements pipeline.Observer.
func (m *Metrics) Called(agent string, took time.Duration, err error) {
	outcome := "ok"
	if err != nil {
		outcome = "error"
	}
	m.calls.WithLabelValues(agent, outcome).Observe(took.Seconds())
}

// Ended implements pipeline.Observer.
func (m *Metrics) Ended(agent string, guess bool, outcome gate.Outcome) {
	kind := "invited"
	if guess {
		kind = "guess"
	}
	m.wakes.WithLabelValues(agent, kind, string(outcome)).Inc()
}

// Reloaded records how a reload of the config went.
func (m *Metrics) Reloaded(err error) { m.reloaded.Set(oneIfNil(err)) }

// Handler adds the gauges that status supplies, and serves all. Call it once.
func (m *Metrics) Handler(status func() pipeline.Status) http.Handler {
	gauge := func(name, help string, labels prometheus.Labels, value func(pipeline.Status) float64) {
		promauto.With(m.registry).NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help, ConstLabels: labels},
			func() float64 { return value(status()) })
	}
	const depth = "Messages that wait for the gate or an HTTP agent (bridge), and events that wait for the assistant (proxy)."
	gauge("gatebot_queue_depth", depth, prometheus.Labels{"queue": "bridge"}, func(s pipeline.Status) float64 { return float64(s.Backlog) })
	gauge("gatebot_queue_depth", depth, prometheus.Labels{"queue": "proxy"}, func(s pipeline.Status) float64 { return float64(s.Feed) })
	gauge("gatebot_healthy", "0 while /healthz fails.", nil, func(s pipeline.Status) float64 { return oneIfNil(s.Problem) })
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{DisableCompression: true})
}

func oneIfNil(err error) float64 {
	if err != nil {
		return 0
	}
	return 1
}
