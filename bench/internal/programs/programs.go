// Package programs runs the other programs that the comparison needs. It works from the root of the repository.
//
//   - programs.go installs the Python peers and calls them. Their code is in the folder python, apart from the drivers
//     of CRFsuite and of hmmlearn's models, which the tests share in internal/testkit/peers.
//   - loops.go builds and runs the C loops in the folder c.
//   - trellis.go builds, runs and measures the trellis command.
package programs

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/trellis/trellis/internal/testkit/peers"
)

// sourceDir is this package's folder, from the root of the repository.
const sourceDir = "bench/internal/programs"

// condaPackages are the peers, and nltk_data, which holds the CoNLL-2000 data.
var condaPackages = []string{
	"python=3.12", "python-crfsuite=0.9.12", "hmmlearn=0.3.3", "highspy=1.15.1",
	"numba=0.68.0", "jax=0.10.2", "jaxlib=0.10.2=cpu*", "ruptures=1.1.10", "nltk_data",
}

// A Runner runs the programs. It keeps one Python process, and a temporary folder for all that it builds.
type Runner struct {
	interpreter string
	python      *peers.Python
	tempDir     string
}

// Start returns a runner whose peers are in the conda environment at prefix. It makes the environment if it is absent.
func Start(prefix string) (*Runner, error) {
	interpreter, err := install(prefix)
	if err != nil {
		return nil, err
	}
	python, err := peers.Start(interpreter, filepath.Join(sourceDir, "python"))
	if err != nil {
		return nil, err
	}
	tempDir, err := os.MkdirTemp("", "trellis-bench")
	if err != nil {
		return nil, errors.Join(err, python.Close())
	}
	return &Runner{interpreter: interpreter, python: python, tempDir: tempDir}, nil
}

// install makes the conda environment if it is absent, and returns its Python interpreter.
func install(prefix string) (string, error) {
	interpreter := filepath.Join(prefix, "bin", "python")
	if !exists(interpreter) {
		args := append([]string{"create", "-q", "-y", "-p", prefix, "-c", "conda-forge"}, condaPackages...)
		if _, err := output(exec.Command("micromamba", args...)); err != nil {
			return "", err
		}
	}

	// A missing peer should stop the run at once, and not when its turn comes.
	const importAll = "import highspy, hmmlearn, jax, numba, pycrfsuite, ruptures"
	if _, err := output(exec.Command(interpreter, "-c", importAll)); err != nil {
		return "", fmt.Errorf("the environment %s lacks a peer, so remove it or name another: %w", prefix, err)
	}
	return interpreter, nil
}

// Close ends the Python process and removes the temporary folder.
func (r *Runner) Close() error {
	pythonErr := r.python.Close()
	removeErr := os.RemoveAll(r.tempDir)
	return errors.Join(pythonErr, removeErr)
}

// TempPath returns the path of a file in the temporary folder.
func (r *Runner) TempPath(name string) string {
	return filepath.Join(r.tempDir, name)
}

// Python calls a function such as "highs_peer.solve", and decodes its result into reply, unless reply is nil.
func (r *Runner) Python(reply any, function string, args ...any) error {
	if reply == nil {
		reply = new(any)
	}
	return r.python.Call(reply, function, args...)
}

// Written returns the path of a temporary file. If that doesn't exist yet, it first calls a Python function to write
// it, with the path after the other arguments.
func (r *Runner) Written(name, function string, args ...any) (string, error) {
	path := r.TempPath(name)
	if exists(path) {
		return path, nil
	}
	return path, r.Python(nil, function, append(args, path)...)
}

// output runs a program, and returns its standard output. Its standard error is passed on to the user.
func output(cmd *exec.Cmd) ([]byte, error) {
	cmd.Stderr = os.Stderr
	text, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%v: %w", cmd, err)
	}
	return text, nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
