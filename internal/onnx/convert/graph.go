package convert

import (
	"encoding/binary"
	"io"
	"math"
	"strconv"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"
)

// A message is encoded protobuf. The field numbers used are those of onnx.proto.
type message []byte

func (m message) int(field protowire.Number, v int) message {
	return protowire.AppendVarint(protowire.AppendTag(m, field, protowire.VarintType), uint64(v))
}

func (m message) text(field protowire.Number, v string) message {
	return m.nest(field, message(v))
}

func (m message) nest(field protowire.Number, v message) message {
	return protowire.AppendBytes(protowire.AppendTag(m, field, protowire.BytesType), v)
}

// ONNX's element types.
const (
	typeFloat = 1
	typeUint8 = 2
	typeInt8  = 3
	typeInt32 = 6
	typeInt64 = 7
)

// fused is the domain of ONNX Runtime's own operators.
const fused = "com.microsoft"

// A graph is an ONNX graph being written. Its values go by name. Weights stream
// to a file of their own, which the runtime maps instead of reading.
type graph struct {
	body    message
	names   int
	weights io.Writer
	written int
	err     error // the first failure; later steps do no harm
}

func (g *graph) fail(err error) {
	if g.err == nil {
		g.err = err
	}
}

func (g *graph) name() string {
	g.names++
	return "v" + strconv.Itoa(g.names)
}

// An attribute is a setting of an operator.
type attribute message

func intAttribute(name string, v int) attribute {
	return attribute(message{}.text(1, name).int(3, v).int(20, 2))
}

func floatAttribute(name string, v float32) attribute {
	m := protowire.AppendTag(message{}.text(1, name), 2, protowire.Fixed32Type)
	return attribute(message(protowire.AppendFixed32(m, math.Float32bits(v))).int(20, 1))
}

func intsAttribute(name string, values ...int) attribute {
	m := message{}.text(1, name)
	for _, v := range values {
		m = m.int(8, v)
	}
	return attribute(m.int(20, 7))
}

// in lists an operator's inputs. An empty name skips an optional one.
type in []string

// op adds an operator, named "Type" or "domain:Type", and returns its output.
func (g *graph) op(operator string, inputs in, attributes ...attribute) string {
	output := g.name()
	g.node(operator, inputs, []string{output}, attributes...)
	return output
}

func (g *graph) node(operator string, inputs in, outputs []string, attributes ...attribute) {
	var m message
	for _, input := range inputs {
		m = m.text(1, input)
	}
	for _, output := range outputs {
		m = m.text(2, output)
	}
	if domain, kind, ok := strings.Cut(operator, ":"); ok {
		m = m.text(4, kind).text(7, domain)
	} else {
		m = m.text(4, operator)
	}
	for _, a := range attributes {
		m = m.nest(5, message(a))
	}
	g.body = g.body.nest(1, m)
}

func tensorHeader(name string, elementType int, shape []int) message {
	var m message
	for _, size := range shape {
		m = m.int(1, size)
	}
	return m.int(2, elementType).text(8, name)
}

// ints adds a short list, inside the graph, where shape inference can read it.
func (g *graph) ints(values ...int) string {
	name := g.name()
	m := tensorHeader(name, typeInt64, []int{len(values)})
	for _, v := range values {
		m = m.int(7, v)
	}
	g.body = g.body.nest(5, m)
	return name
}

// tensor adds a weight, whose bytes fill passes to g.write.
func (g *graph) tensor(elementType int, shape []int, fill func()) string {
	const alignment = 64
	g.write(make([]byte, -g.written&(alignment-1)))
	name, start := g.name(), g.written
	fill()
	m := tensorHeader(name, elementType, shape).
		nest(13, message{}.text(1, "location").text(2, WeightsFile)).
		nest(13, message{}.text(1, "offset").text(2, strconv.Itoa(start))).
		nest(13, message{}.text(1, "length").text(2, strconv.Itoa(g.written-start))).
		int(14, 1) // stored outside the graph
	g.body = g.body.nest(5, m)
	return name
}

func (g *graph) write(data []byte) {
	if g.err == nil {
		_, g.err = g.weights.Write(data)
	}
	g.written += len(data)
}

func (g *graph) floats(values []float32, shape ...int) string {
	return g.tensor(typeFloat, shape, func() {
		data, err := binary.Append(nil, binary.LittleEndian, values)
		g.fail(err)
		g.write(data)
	})
}

// model returns the finished file: one row of input_ids in, and result out under
// the name output, as one row of size values.
func (g *graph) model(result, output string, size int) []byte {
	g.node("Identity", in{result}, []string{output})
	body := g.body.text(2, output).
		nest(11, row(inputIDs, typeInt64, message{}.text(2, "tokens"))).
		nest(12, row(output, typeFloat, message{}.int(1, size)))
	return message{}.int(1, 8).text(2, "gatebot").nest(7, body).
		nest(8, message{}.int(2, 17)).
		nest(8, message{}.text(1, fused).int(2, 1))
}

// row describes an input or output of shape [1, length].
func row(name string, elementType int, length message) message {
	shape := message{}.nest(1, message{}.int(1, 1)).nest(1, length)
	return message{}.text(1, name).nest(2, message{}.nest(1, message{}.int(1, elementType).nest(2, shape)))
}
