package crf

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"
)

// Attributes turns a feature map into the attributes that python-crfsuite and
// sklearn-crfsuite make of it, sorted by name:
//
//	a number          the key, with that value
//	a bool            the key, with 1 or 0
//	a string          "key:string"
//	a list of strings "key:element" for each; so does a map[string]struct{}
//	a map             its attributes, with "key:" before their names
//
// It takes what encoding/json decodes. Anything else is an error.
func Attributes(features map[string]any) ([]Attribute, error) {
	attributes, err := appendFeature(make([]Attribute, 0, len(features)), "", reflect.ValueOf(features), 0)
	slices.SortStableFunc(attributes, func(a, b Attribute) int { return strings.Compare(a.Name, b.Name) })
	return attributes, err
}

func appendFeature(dst []Attribute, name string, v reflect.Value, depth int) (_ []Attribute, err error) {
	const maxDepth = 100 // a map may hold itself
	if v.Kind() == reflect.Interface {
		v = v.Elem()
	}
	value := 1.0
	switch kind := v.Kind(); {
	case !v.IsValid() || depth > maxDepth:
		return nil, invalid("feature %q: it is nil, or nested too deep", name)
	case v.CanFloat():
		value = v.Float()
	case v.CanInt():
		value = float64(v.Int())
	case v.CanUint():
		value = float64(v.Uint())
	case v.Type() == reflect.TypeFor[json.Number]():
		if value, err = json.Number(v.String()).Float64(); err != nil {
			return nil, invalid("feature %q: %v", name, err)
		}
	case kind == reflect.Bool && !v.Bool():
		value = 0
	case kind == reflect.Bool, kind == reflect.Struct && v.NumField() == 0:
	case kind == reflect.String:
		name += ":" + v.String()
	case kind == reflect.Slice:
		return appendList(dst, name, v)
	case kind == reflect.Map && v.Type().Key().Kind() == reflect.String:
		if depth > 0 {
			name += ":"
		}
		for entry := v.MapRange(); entry.Next() && err == nil; {
			dst, err = appendFeature(dst, name+entry.Key().String(), entry.Value(), depth+1)
		}
		return dst, err
	default:
		return nil, invalid("feature %q: it is a %v", name, v.Type())
	}
	return append(dst, Attribute{name, value}), nil
}

func appendList(dst []Attribute, name string, list reflect.Value) ([]Attribute, error) {
	for k := range list.Len() {
		element := reflect.ValueOf(list.Index(k).Interface())
		if element.Kind() != reflect.String {
			return nil, invalid("feature %q: a list may hold only strings; numbers go in Item.Vector", name)
		}
		dst = append(dst, Attribute{name + ":" + element.String(), 1})
	}
	return dst, nil
}
