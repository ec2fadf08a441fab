package summary

import (
	"io"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/trellis/trellis/hmm"
	"github.com/trellis/trellis/internal/atomicfile"
	"github.com/trellis/trellis/internal/container"
)

// ErrDamaged is wrapped by the error for a model file that is cut short,
// changed, or not a model. It is the same value as in the crf package.
var ErrDamaged = container.ErrDamaged

// These are the tags of a model file's sections; see docs/formats.md.
const (
	featuresTag = "FEAT"
	statesTag   = "STAT"
	settingsTag = "SETS"
	viewTag     = "VIEW"
	orderTag    = "ORDR"
)

// These limits on a file's numbers leave room for every model that Fit makes. They
// keep a damaged file from causing an overflow or a huge allocation.
const (
	maxStoredScale      = 2 * maxValue // This limits a column's mean and deviation.
	maxStoredAxis       = 2
	maxStoredMean       = 1e18
	maxStoredVariance   = maxStoredMean * maxStoredMean
	maxProbability      = 1
	maxStoredMeanLength = 1 << 24
)

// Save writes the model to a file, which is replaced whole or not at all.
func (m *Model) Save(path string) error { return atomicfile.Write(path, m.Write) }

// Write writes the model to dst, with a version and a checksum.
func (m *Model) Write(dst io.Writer) error {
	if m.empty() {
		return errNoModel
	}

	w := container.NewWriter(container.Summary)
	w.Section(featuresTag, func() {
		w.Int(m.scaler.width)
		w.Strings(m.scaler.names)
		w.Ints(m.scaler.kept)
		w.Floats(m.scaler.means)
		w.Floats(m.scaler.deviations)
		w.Floats(m.scaler.axes)
	})
	if m.view.kind != plainView {
		w.Section(viewTag, func() {
			w.Int(int(m.view.kind))
			w.Int(m.view.reach)
			w.Floats(m.view.noise)
			w.Floats(m.view.means)
			w.Floats(m.view.deviations)
		})
	}
	w.Section(statesTag, func() {
		gaussian := gaussianIn(m.states.emission)
		w.Strings(m.states.names)
		w.Floats(valuesOf(gaussian.Means))
		w.Floats(valuesOf(gaussian.Variances))
		w.Floats(m.states.initial)
		w.Floats(valuesOf(m.states.transition))
	})
	if m.states.order != nil {
		w.Section(orderTag, func() { writeOrder(w, m.states) })
	}
	w.Section(settingsTag, func() {
		w.Floats([]float64{m.weights.beta, m.weights.lambda})
		w.Strings(m.baselines.script)
		w.Int(m.baselines.meanLength)
	})
	return w.Finish(dst)
}

// gaussianIn returns an emission that is a Gaussian, or the components of one that is a mixture.
func gaussianIn(emission hmm.Emission) *hmm.Gaussian {
	if mixture, ok := emission.(*hmm.Mixture); ok {
		emission = mixture.Components
	}
	return emission.(*hmm.Gaussian)
}

// valuesOf returns the values of a matrix that has no padding, or nil.
func valuesOf(m *mat.Dense) []float64 {
	if m == nil {
		return nil
	}
	return m.RawMatrix().Data
}

// Open reads the model in a file.
func Open(path string) (*Model, error) { return container.Open(path, Read) }

// Read reads what [Model.Write] wrote, gzipped or not.
func Read(r io.Reader) (*Model, error) {
	data, err := container.ReadAll(r, nil)
	if err != nil {
		return nil, err
	}

	var stored storedModel
	sections := map[string]func(*container.Reader){
		featuresTag: stored.readFeatures,
		statesTag:   stored.readStates,
		settingsTag: stored.readSettings,
		viewTag:     stored.readView,
		orderTag:    stored.order.read,
	}
	if err := container.Parse(data, container.Summary, sections); err != nil {
		return nil, err
	}
	if !stored.hasValidFeatures() || !stored.hasValidView() || !stored.hasValidStates() || !stored.hasValidSettings() {
		return nil, container.Damaged("its sections don't agree")
	}
	return stored.model()
}

// A storedModel is what a file's sections hold, before their sizes are checked
// against one another. The fields of a missing section stay empty.
type storedModel struct {
	scaler scaler
	view   view
	order  storedOrder

	stateNames          []string
	means, variances    []float64
	initial, transition []float64

	betaAndLambda []float64
	baselines     baselines
}

func (s *storedModel) readFeatures(r *container.Reader) {
	s.scaler.width = r.Int()
	s.scaler.names = r.Strings()
	if len(s.scaler.names) == 0 {
		s.scaler.names = nil
	}
	s.scaler.kept = r.Ints()
	s.scaler.means = r.Floats(maxStoredScale)
	s.scaler.deviations = r.Floats(maxStoredScale)
	s.scaler.axes = r.Floats(maxStoredAxis)

	kept := len(s.scaler.kept)
	r.Require(kept > 0 && len(s.scaler.axes)%kept == 0)
}

func (s *storedModel) readView(r *container.Reader) {
	s.view.kind = viewKind(r.Int())
	s.view.reach = r.Int()
	s.view.noise = r.Floats(maxStoredMean)
	s.view.means = r.Floats(maxStoredMean)
	s.view.deviations = r.Floats(maxStoredMean)
}

func (s *storedModel) readStates(r *container.Reader) {
	s.stateNames = r.Strings()
	s.means = r.Floats(maxStoredMean)
	s.variances = r.Floats(maxStoredVariance)
	s.initial = r.Floats(maxProbability)
	s.transition = r.Floats(maxProbability)
}

func (s *storedModel) readSettings(r *container.Reader) {
	s.betaAndLambda = r.Floats(maxValue)
	s.baselines.script = r.Strings()
	s.baselines.meanLength = r.Int()
}

func (s *storedModel) hasValidFeatures() bool {
	kept := len(s.scaler.kept)
	if kept == 0 || int(slices.Max(s.scaler.kept)) >= s.scaler.width {
		return false
	}
	if s.scaler.names != nil && len(s.scaler.names) != s.scaler.width {
		return false
	}
	return len(s.scaler.means) == kept && hasValues(s.scaler.deviations, kept, minDeviation)
}

func (s *storedModel) hasValidView() bool {
	const maxReach = 1 << 30
	v, dims := s.view, s.scaler.dims()
	switch v.kind {
	case plainView, frameView:
		return true
	case windowView, relativeView:
		columns := v.dims(dims)
		return v.reach <= maxReach && len(v.means) == columns && hasValues(v.deviations, columns, minViewScale)
	case levelView:
		return hasValues(v.noise, dims, minViewScale)
	case waveView:
		return hasValues(v.noise, dims, minViewScale) && hasValues(v.deviations, dims, minViewScale)
	}
	return false
}

// dims returns the number of values in a frame that the states describe.
func (s *storedModel) dims() int { return s.view.dims(s.scaler.dims()) }

func (s *storedModel) hasValidStates() bool {
	states := len(s.stateNames)
	if states < 1 || states > maxModelStates {
		return false
	}
	if len(s.means) == 0 || len(s.means)%s.dims() != 0 {
		return false
	}
	hasVariances := hasValues(s.variances, len(s.means), varianceFloor)
	hasCovariance := len(s.variances) == 0 && len(s.order.covariance) > 0
	hasMoves := hasValues(s.initial, states, 0) && hasValues(s.transition, states*states, 0)
	return (hasVariances || hasCovariance) && hasMoves
}

func (s *storedModel) hasValidSettings() bool {
	return hasValues(s.betaAndLambda, 2, 0) && s.baselines.meanLength <= maxStoredMeanLength
}

// hasValues reports whether there are exactly count values, and none is below least.
func hasValues(values []float64, count int, least float64) bool {
	isTooSmall := func(x float64) bool { return x < least }
	return len(values) == count && !slices.ContainsFunc(values, isTooSmall)
}

// model builds the model, once the sections have been found valid apart from the order.
func (s *storedModel) model() (*Model, error) {
	gaussians := len(s.means) / s.dims()
	gaussian := &hmm.Gaussian{Means: mat.NewDense(gaussians, s.dims(), s.means)}
	if len(s.variances) > 0 {
		gaussian.Variances = mat.NewDense(gaussians, s.dims(), s.variances)
	}
	count := len(s.stateNames)
	states := &stateSet{
		names:      s.stateNames,
		initial:    s.initial,
		transition: mat.NewDense(count, count, s.transition),
		emission:   gaussian,
	}

	agree := gaussians == count
	if s.order.present {
		agree = s.order.addTo(states)
	}
	if !agree {
		return nil, container.Damaged("its sections don't agree")
	}
	return &Model{
		scaler:    &s.scaler,
		view:      s.view,
		states:    states,
		weights:   weights{beta: s.betaAndLambda[0], lambda: s.betaAndLambda[1]},
		baselines: s.baselines,
	}, nil
}
