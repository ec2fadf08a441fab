package main

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/alecthomas/kong"

	"github.com/trellis/trellis/internal/testkit"
)

var update = flag.Bool("update", false, "add the new commands, flags and JSON keys to "+contractFile)

const contractFile = "testdata/contract.txt"

const contractHeading = `# Every command, argument, flag and JSON key of trellis.
# Users' scripts depend on each of these lines, so a line may be added, but never changed or removed.
# To add the lines for a new flag or key, run
#
#     go test ./cmd/trellis -run Contract -update
#
# In a JSON key, [] stands for each element of a list, and * for each key of an object whose keys are labels.
`

// A jsonForm is one shape of JSON that a command prints.
type jsonForm struct {
	flags   string       // The command, and the flags that ask for this shape.
	report  reflect.Type // The struct that the command encodes.
	example string       // The rest of a command line that prints it.
}

var jsonForms = []jsonForm{
	{flags: "demo --json", report: reflect.TypeFor[demoReport]()},
	{flags: "info --json", report: reflect.TypeFor[infoReport]()},
	{flags: "select --json", report: reflect.TypeFor[selectReport](), example: "problem.json"},
	{flags: "summarize --json", report: reflect.TypeFor[summarizeReport](), example: "frames.csv --beta 1 --lambda 1"},
	{flags: "align --json", report: reflect.TypeFor[alignReport](), example: "steps.csv"},
	{flags: "align --json --group", report: reflect.TypeFor[groupsReport](), example: "dish steps.csv"},
	{flags: "train --json", report: reflect.TypeFor[trainReport](), example: "train.conll -o m --folds 2"},
	{flags: "tag --json", report: reflect.TypeFor[tagReport](), example: "m train.conll --marginals --nbest 2"},
	{flags: "eval --json", report: reflect.TypeFor[evalReport](), example: "m train.conll"},
}

func TestTheContractIsKept(t *testing.T) {
	recorded := readContract(t)
	current := describeContract(t)

	for _, line := range recorded {
		if !slices.Contains(current, line) {
			t.Errorf("This line of %s was removed or changed, which breaks users' scripts. "+
				"Restore it in the code; don't edit the file.\n\t%s", contractFile, line)
		}
	}
	if *update {
		writeContract(t, slices.Concat(recorded, current))
		return
	}
	for _, line := range current {
		if !slices.Contains(recorded, line) {
			t.Errorf("This line is new. If it is to be kept for ever, record it with -update.\n\t%s", line)
		}
	}
}

// The contract is derived from the structs in jsonForms, so those must be the ones that the commands print.
func TestEachCommandPrintsTheStructInTheContract(t *testing.T) {
	for _, command := range commandModel().Children {
		hasFlag := slices.ContainsFunc(command.Flags, func(f *kong.Flag) bool { return f.Name == "json" })
		hasForm := slices.ContainsFunc(jsonForms, func(f jsonForm) bool { return f.flags == command.Name+" --json" })
		if hasFlag && !hasForm {
			t.Errorf("%s has --json, and no entry in jsonForms", command.Name)
		}
	}

	inFolder(t)
	skipContests(t)
	for _, form := range jsonForms {
		got := call(t.Context(), form.flags+" "+form.example, "")
		printed, _, _ := strings.Cut(got.stdout, "\n")

		report := reflect.New(form.report).Interface()
		testkit.Must(t, json.Unmarshal([]byte(printed), report))
		var again bytes.Buffer
		encoder := json.NewEncoder(&again)
		encoder.SetEscapeHTML(false)
		testkit.Must(t, encoder.Encode(report))

		if again.String() != printed+"\n" {
			t.Errorf("%s prints\n%s\nwhich as a %v is\n%s", form.flags, printed, form.report, &again)
		}
	}
}

// commandModel returns the parser's description of the commands and their flags.
func commandModel() *kong.Application {
	return newParser().Model
}

// describeContract returns the lines that the contract's file would have if it were written afresh.
func describeContract(t *testing.T) []string {
	model := commandModel()
	lines := describeCommand(model.Node)
	for _, command := range model.Children {
		lines = append(lines, describeCommand(command)...)
	}
	for _, form := range jsonForms {
		for _, key := range describeKeys(t, "", form.report) {
			lines = append(lines, form.flags+" prints "+key)
		}
	}
	return lines
}

// describeCommand gives each value of an enumeration its own line, so that a new value changes no line.
func describeCommand(command *kong.Node) []string {
	lines := []string{command.Name}
	for k, argument := range command.Positional {
		lines = append(lines, fmt.Sprintf("%s argument %d: %s", command.Name, k+1, describeValue(argument)))
	}
	for _, f := range command.Flags {
		name := command.Name + " --" + f.Name
		lines = append(lines, name+": "+describeValue(f.Value))
		if f.Short != 0 {
			lines = append(lines, fmt.Sprintf("%s: is also -%c", name, f.Short))
		}
		if f.Enum != "" {
			for _, value := range f.EnumSlice() {
				lines = append(lines, name+": may be "+value)
			}
		}
	}
	return lines
}

// describeValue gives the type of a flag or an argument, its default, and whether it is required.
func describeValue(value *kong.Value) string {
	valueType := value.Target.Type()
	if valueType.Kind() == reflect.Pointer {
		valueType = valueType.Elem()
	}

	description := valueType.Kind().String()
	switch {
	case valueType == reflect.TypeFor[time.Duration]():
		description = "duration"
	case value.IsSlice():
		description = "any number of " + valueType.Elem().Kind().String()
		if value.Flag != nil && value.Tag.Sep > 0 {
			description += fmt.Sprintf(", split at %q", value.Tag.Sep)
		}
	}

	if value.HasDefault {
		description += ", default " + value.Default
	}
	if value.Required {
		description += ", required"
	}
	return description
}

// describeKeys returns a line for each JSON key within a value of the given type, whose own key is path.
func describeKeys(t *testing.T, path string, valueType reflect.Type) []string {
	switch valueType.Kind() {
	case reflect.Pointer:
		return describeKeys(t, path, valueType.Elem())
	case reflect.Slice:
		return describeKeys(t, path+"[]", valueType.Elem())
	case reflect.Map:
		return describeKeys(t, path+".*", valueType.Elem())
	case reflect.Struct:
		return describeFields(t, path, valueType)
	default:
		return nil
	}
}

func describeFields(t *testing.T, path string, structType reflect.Type) []string {
	var lines []string
	for k := range structType.NumField() {
		field := structType.Field(k)
		name, option, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name == "" {
			t.Errorf("the field %s of %v has no JSON name", field.Name, structType)
		}

		key := path + "." + name
		line := key + ": " + jsonType(t, field.Type)
		if option != "" {
			meanings := strings.NewReplacer("omitempty", "may be absent", "omitzero", "may be absent")
			line += ", " + meanings.Replace(option)
		} else if field.Type.Kind() == reflect.Pointer {
			line += " or null"
		}
		lines = append(lines, line)
		lines = append(lines, describeKeys(t, key, field.Type)...)
	}
	return lines
}

// jsonType names the type that a Go value has in JSON.
func jsonType(t *testing.T, valueType reflect.Type) string {
	switch valueType.Kind() {
	case reflect.Pointer:
		return jsonType(t, valueType.Elem())
	case reflect.Slice:
		return "list of " + jsonType(t, valueType.Elem())
	case reflect.Map:
		return "object of " + jsonType(t, valueType.Elem())
	case reflect.Struct:
		return "object"
	case reflect.String:
		return "string"
	case reflect.Bool:
		return "boolean"
	case reflect.Int:
		return "integer"
	case reflect.Float64:
		return "number"
	default:
		t.Errorf("a report holds a %v, whose keys the contract cannot record", valueType)
		return "unknown"
	}
}

// readContract returns the lines of the contract's file, without comments and blank lines.
func readContract(t *testing.T) []string {
	var lines []string
	for line := range strings.Lines(contents(t, contractFile)) {
		line = strings.TrimSpace(line)
		if line != "" && !strings.HasPrefix(line, "#") {
			lines = append(lines, line)
		}
	}
	return lines
}

// writeContract writes each line once. A command has a paragraph for its command line, and one for its JSON.
func writeContract(t *testing.T, lines []string) {
	paragraphs := map[string][]string{}
	for _, line := range lines {
		title, _, _ := strings.Cut(line, " ")
		if strings.Contains(line, " prints .") {
			title += " prints"
		}
		paragraphs[title] = append(paragraphs[title], line)
	}

	text := contractHeading
	for _, title := range slices.Sorted(maps.Keys(paragraphs)) {
		paragraph := paragraphs[title]
		slices.Sort(paragraph)
		text += "\n" + strings.Join(slices.Compact(paragraph), "\n") + "\n"
	}
	testkit.Must(t, os.WriteFile(contractFile, []byte(text), 0o644))
}
