package crf

import (
	"encoding/json"
	"reflect"
	"sync"

	"github.com/trellis/trellis/crf/internal/invalid"
	"github.com/trellis/trellis/internal/dict"
)

// maxFeatureDepth limits the nesting of feature maps, since a map may hold itself.
const maxFeatureDepth = 100

// Attributes turns a feature map into the attributes that python-crfsuite and sklearn-crfsuite make of it,
// sorted by name. Each value in the map gives:
//
//	a number          the key, with that value
//	a bool            the key, with 1 or 0
//	a string          "key:string"; so does a []byte
//	a list of strings "key:element" for each; so does a map[string]struct{}
//	a map             its attributes, with "key:" before their names
//
// So it takes what encoding/json decodes. Any other value is an error.
func Attributes(features map[string]any) ([]Attribute, error) {
	list := attributeLists.Get().(*attributeList)
	defer list.release()
	if err := list.addMap("", features, 1); err != nil {
		return nil, err
	}
	return sortedByName(list.attributes), nil
}

// An attributeList collects the attributes of a feature map.
type attributeList struct {
	attributes []Attribute
	// spare is the memory for the next names that are joined. Its length is 0, and it is never used twice.
	spare []byte
}

var attributeLists = sync.Pool{New: func() any { return new(attributeList) }}

// release returns l to the pool, unless a huge map has made it too large to be worth keeping.
func (l *attributeList) release() {
	const mostAttributes = 1 << 12
	if cap(l.attributes) <= mostAttributes {
		clear(l.attributes) // The list must not keep the caller's text alive.
		l.attributes = l.attributes[:0]
		attributeLists.Put(l)
	}
}

func (l *attributeList) add(name string, value float64) {
	l.attributes = append(l.attributes, Attribute{Name: name, Value: value})
}

// join returns the parts as one string. Many such strings share an allocation.
func (l *attributeList) join(first, separator, last string) string {
	const sharedBytes = 1 << 10
	size := len(first) + len(separator) + len(last)
	if size > cap(l.spare) {
		l.spare = make([]byte, 0, max(size, sharedBytes))
	}

	text := l.spare
	text = append(text, first...)
	text = append(text, separator...)
	text = append(text, last...)
	l.spare = text[size:]
	return dict.View(text)
}

// addMap adds the attributes of each entry of a map, with a prefix before their names.
// The depth is 1 for the outermost map.
func (l *attributeList) addMap(prefix string, features map[string]any, depth int) error {
	for name, value := range features {
		if prefix != "" {
			name = l.join(prefix, "", name)
		}
		if err := l.addFeature(name, value, depth); err != nil {
			return err
		}
	}
	return nil
}

// addFeature adds the attributes of one entry of a map that lies at the given depth.
func (l *attributeList) addFeature(name string, value any, depth int) error {
	if value == nil || depth > maxFeatureDepth {
		return invalid.Errorf("feature %q: it is nil, or nested too deep", name)
	}

	switch value := value.(type) {
	case string:
		l.add(l.join(name, ":", value), 1)
	case []byte:
		l.add(l.join(name, ":", dict.View(value)), 1)
	case bool:
		l.add(name, oneIf(value))
	case float64:
		l.add(name, value)
	case int:
		l.add(name, float64(value))
	case json.Number:
		number, err := value.Float64()
		if err != nil {
			return invalid.Errorf("feature %q: %v", name, err)
		}
		l.add(name, number)
	case []string:
		for _, element := range value {
			l.add(l.join(name, ":", element), 1)
		}
	case map[string]any:
		return l.addMap(l.join(name, ":", ""), value, depth+1)
	default:
		return l.addByKind(name, reflect.ValueOf(value), depth)
	}
	return nil
}

// addByKind is addFeature for the rarer types. Reflection makes it several times slower.
func (l *attributeList) addByKind(name string, v reflect.Value, depth int) error {
	switch kind := v.Kind(); {
	case v.CanFloat():
		l.add(name, v.Float())
	case v.CanInt():
		l.add(name, float64(v.Int()))
	case v.CanUint():
		l.add(name, float64(v.Uint()))
	case kind == reflect.Bool:
		l.add(name, oneIf(v.Bool()))
	case kind == reflect.Struct && v.NumField() == 0:
		l.add(name, 1) // This is a member of a set.
	case isText(v):
		l.add(l.join(name, ":", textOf(v)), 1)
	case kind == reflect.Slice:
		return l.addList(name, v)
	case kind == reflect.Map && v.Type().Key().Kind() == reflect.String:
		for entries := v.MapRange(); entries.Next(); {
			inner := l.join(name, ":", entries.Key().String())
			if err := l.addFeature(inner, entries.Value().Interface(), depth+1); err != nil {
				return err
			}
		}
	default:
		return invalid.Errorf("feature %q: it is a %v", name, v.Type())
	}
	return nil
}

// addList adds an attribute for each string or []byte in a list.
func (l *attributeList) addList(name string, list reflect.Value) error {
	for k := range list.Len() {
		element := reflect.ValueOf(list.Index(k).Interface())
		if !isText(element) {
			return invalid.Errorf("feature %q: a list may hold only strings; numbers go in Item.Vector", name)
		}
		l.add(l.join(name, ":", textOf(element)), 1)
	}
	return nil
}

// isText reports whether a value is a string or bytes, under any name.
func isText(v reflect.Value) bool {
	return v.Kind() == reflect.String || v.Kind() == reflect.Slice && v.Type().Elem().Kind() == reflect.Uint8
}

// textOf returns the text of a value that has passed isText, without a copy.
func textOf(v reflect.Value) string {
	if v.Kind() == reflect.String {
		return v.String()
	}
	return dict.View(v.Bytes())
}

func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}
