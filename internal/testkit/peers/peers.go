// Package peers calls other libraries in a Python process, so that the tests and the comparison in bench can check
// Trellis against them. In the folder python, worker.py answers the calls, crfsuite_peer.py drives CRFsuite, and
// hmm_peer.py drives hmmlearn.
package peers

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/trellis/trellis/internal/testkit"
)

// A Python is an interpreter that is running python/worker.py.
type Python struct {
	process  *exec.Cmd
	requests io.WriteCloser
	replies  *json.Decoder
}

// A request asks the worker to call one function.
type request struct {
	Function string `json:"function"`
	Args     []any  `json:"args,omitempty"`
}

// Start runs the given interpreter, with its numerical libraries held to one thread. Calls can reach the modules
// beside worker.py, and those in moduleDirs.
func Start(interpreter string, moduleDirs ...string) (*Python, error) {
	_, thisFile, _, _ := runtime.Caller(0)
	worker := filepath.Join(filepath.Dir(thisFile), "python", "worker.py")

	// -B keeps Python from leaving compiled files in the repository.
	args := append([]string{"-B", worker}, moduleDirs...)
	process := exec.Command(interpreter, args...)
	process.Env = append(os.Environ(), "OMP_NUM_THREADS=1", "OPENBLAS_NUM_THREADS=1")
	process.Stderr = os.Stderr

	requests, err := process.StdinPipe()
	if err != nil {
		return nil, err
	}
	replies, err := process.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := process.Start(); err != nil {
		return nil, err
	}
	return &Python{process: process, requests: requests, replies: json.NewDecoder(replies)}, nil
}

// ForTest starts the interpreter that TRELLIS_TEST_PYTHON names, until the test ends. The test is skipped without that
// variable and in short mode.
func ForTest(t *testing.T) *Python {
	t.Helper()
	interpreter := os.Getenv("TRELLIS_TEST_PYTHON")
	if interpreter == "" || testing.Short() {
		t.Skip("TRELLIS_TEST_PYTHON doesn't name a Python with python-crfsuite and hmmlearn, or this is short mode")
	}
	p, err := Start(interpreter)
	testkit.Must(t, err)
	t.Cleanup(func() { testkit.Must(t, p.Close()) })
	return p
}

// Call runs a function such as "crfsuite_peer.train", and decodes its result into reply.
func (p *Python) Call(reply any, function string, args ...any) error {
	if err := json.NewEncoder(p.requests).Encode(request{Function: function, Args: args}); err != nil {
		return fmt.Errorf("%s: %w", function, err)
	}
	if err := p.replies.Decode(reply); err != nil {
		return fmt.Errorf("%s: %w", function, err)
	}
	return nil
}

// Close ends the interpreter, and waits for it to exit.
func (p *Python) Close() error {
	closeErr := p.requests.Close()
	waitErr := p.process.Wait()
	return errors.Join(closeErr, waitErr)
}

// Trained is the reply of crfsuite_peer.train.
type Trained struct {
	// Loss is the objective's final value.
	Loss float64
	// Seconds runs from the data in memory to the model on disk.
	Seconds float64
	// Iterating is the part of Seconds from when the features had been made to the end of the last iteration.
	Iterating float64
	// Evaluations counts the evaluations of the objective and its gradient.
	Evaluations int
	// Features counts the weights that were not zero after the first iteration.
	Features int
}

// Tagged is one sequence in the reply of crfsuite_peer.tag.
type Tagged struct {
	Labels []string
	// Marginals has each label's probability at each position, if marginals were asked for.
	Marginals []map[string]float64
}
