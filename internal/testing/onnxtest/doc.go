// Package onnxtest runs the real ONNX Runtime and real models against Python
// references. Its tests need the build tag onnx; .ci/onnx sets up the rest.
package onnxtest
