package providers

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"gatebot/decision"
)

// loaded holds a model that has finished loading.
type loaded struct {
	// provider is not guarded yet.
	provider decision.Provider
	// fits is gate.Model.Fits. It and close may be nil.
	fits  func(decision.Request) bool
	close func() error
}

// A local stands for a model from the moment that it starts loading.
type local struct {
	log    *slog.Logger
	cancel context.CancelFunc
	done   chan struct{}
	// retiring is the timer that may free the model. The Registry's lock guards it.
	retiring *time.Timer

	// mu keeps the model from being freed under a call.
	mu    sync.RWMutex
	model loaded
	// err is why the model cannot be asked now.
	err *decision.Unavailable
}

func startLocal(load func(context.Context) (loaded, error), log *slog.Logger) *local {
	ctx, cancel := context.WithCancel(context.Background())
	l := &local{
		log: log, cancel: cancel, done: make(chan struct{}),
		err: &decision.Unavailable{Cause: decision.Loading, Detail: "the model is still loading"},
	}
	go func() {
		defer close(l.done)
		start := time.Now()
		model, err := tryLoad(ctx, load)
		if err == nil {
			log.Info("model loaded", "took", time.Since(start).Round(time.Millisecond))
		} else if ctx.Err() == nil {
			log.Error("the model cannot be loaded, and gives no decisions", "detail", err.Detail)
		}
		l.mu.Lock()
		defer l.mu.Unlock()
		l.model, l.err = model, err
	}()
	return l
}

func tryLoad(ctx context.Context, load func(context.Context) (loaded, error)) (_ loaded, failure *decision.Unavailable) {
	defer func() {
		if r := recover(); r != nil {
			failure = &decision.Unavailable{Cause: decision.Panic, Detail: fmt.Sprint("loading panicked: ", r)}
		}
	}()
	model, err := load(ctx)
	if unavailable, ok := errors.AsType[*decision.Unavailable](err); ok {
		return loaded{}, unavailable
	} else if err != nil {
		return loaded{}, &decision.Unavailable{Cause: decision.Transport, Detail: err.Error()}
	}
	return model, nil
}

func (l *local) Decide(ctx context.Context, req decision.Request) (decision.Result, error) {
	l.mu.RLock()
	defer l.mu.RUnlock()
	if l.err != nil {
		return decision.Result{}, l.err
	}
	return l.model.provider.Decide(ctx, req)
}

func (l *local) fits(req decision.Request) bool {
	l.mu.RLock()
	defer l.mu.RUnlock()
	return l.model.fits == nil || l.model.fits(req)
}

func (l *local) failed() bool {
	l.mu.RLock()
	defer l.mu.RUnlock()
	return l.err != nil && l.err.Cause != decision.Loading
}

func (l *local) close() {
	l.cancel()
	<-l.done
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.model.close != nil {
		if err := l.model.close(); err != nil {
			l.log.Warn("the model did not close cleanly", "error", err)
		}
	}
	l.model, l.err = loaded{}, &decision.Unavailable{Cause: decision.Transport, Detail: "the model has been closed"}
}
