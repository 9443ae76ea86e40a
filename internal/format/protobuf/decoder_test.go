package protobuf_test

import (
	"bytes"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/dynamicpb"
	"pgregory.net/rapid"

	"github.com/contractbot/contractbot/internal/compat"
	"github.com/contractbot/contractbot/internal/format/protobuf"
	"github.com/contractbot/contractbot/internal/review/reviewtest"
)

// field is a field of a generated message. Its label may also be a oneof's name.
type field struct{ label, kind string }

var (
	labels = rapid.SampledFrom([]string{"", "implicit", "required", "repeated", "expanded", "map", "left", "right"})
	kinds  = rapid.SampledFrom(strings.Fields(`bool int32 int64 uint32 uint64 sint32 sint64 fixed32 sfixed32 fixed64 sfixed64
		float double string bytes Open Few Many Narrow Wide Strict Root`))
)

const generatedTypes = `edition = "2023";
enum Open { OPEN_0 = 0; OPEN_1 = 1; }
enum Few { option features.enum_type = CLOSED; FEW_0 = 0; FEW_1 = 1; }
enum Many { option features.enum_type = CLOSED; MANY_0 = 0; MANY_1 = 1; MANY_2 = 2; }
message Narrow { int32 n = 1; }
message Wide { int64 n = 1; string s = 2; }
message Strict { int32 n = 1 [features.field_presence = LEGACY_REQUIRED]; }
`

func source(fields []field) string {
	bodies := map[string]string{}
	for i, f := range fields {
		kind, option, oneof := f.kind, "", ""
		isNumber := kind[0] >= 'a' && kind != "string" && kind != "bytes"
		switch f.label {
		case "implicit":
			if kind[0] >= 'a' {
				option = "[features.field_presence = IMPLICIT]"
			}
		case "required":
			if kind != "Root" {
				option = "[features.field_presence = LEGACY_REQUIRED]"
			}
		case "expanded", "repeated":
			if kind = "repeated " + kind; isNumber && f.label == "expanded" {
				option = "[features.repeated_field_encoding = EXPANDED]"
			}
		case "map":
			kind = "map<int32, " + kind + ">"
		case "left", "right":
			oneof = f.label
		}
		if f.kind != "absent" {
			bodies[oneof] += fmt.Sprintf("%s f%d = %[2]d %s;\n", kind, i+1, option)
		}
	}
	for _, oneof := range []string{"left", "right"} {
		if bodies[oneof] != "" {
			bodies[""] += "oneof " + oneof + " {\n" + bodies[oneof] + "}\n"
		}
	}
	return generatedTypes + "message Root {\n" + bodies[""] + "}\n"
}

// TestTheDecoderBearsOutEveryTrueDirection writes random records with one
// version, and reads them with the other.
func TestTheDecoderBearsOutEveryTrueDirection(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		before := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) field { return field{labels.Draw(t, "label"), kinds.Draw(t, "kind")} }), 1, 4).Draw(t, "fields")
		after := slices.Clone(before)
		for range rapid.IntRange(1, 2).Draw(t, "edits") {
			switch f := &after[rapid.IntRange(0, len(after)-1).Draw(t, "which")]; rapid.IntRange(0, 4).Draw(t, "edit") {
			case 0, 1:
				f.kind = kinds.Draw(t, "kind")
			case 2, 3:
				f.label = labels.Draw(t, "label")
			default:
				f.kind = "absent"
			}
		}
		r, err := reviewtest.Try(one(source(before)), one(source(after)+"\n"), "")
		if err != nil {
			t.Fatal(err)
		}
		for _, ruling := range r.Rulings {
			if ruling.Contract().Name != "Root" {
				continue
			}
			old := ruling.Before.Native.(*protobuf.Schema).Descriptor.(protoreflect.MessageDescriptor)
			now := ruling.After.Native.(*protobuf.Schema).Descriptor.(protoreflect.MessageDescriptor)
			if ruling.Directions().Backward == compat.Yes {
				roundTrip(t, old, now)
			}
			if ruling.Directions().Forward == compat.Yes {
				roundTrip(t, now, old)
			}
		}
	})
}

func roundTrip(t *rapid.T, writer, reader protoreflect.MessageDescriptor) {
	for range 5 {
		written, read := dynamicpb.NewMessage(writer), dynamicpb.NewMessage(reader)
		fill(t, written, 2)
		data, err := proto.MarshalOptions{Deterministic: true}.Marshal(written)
		if err != nil {
			t.Fatalf("writing: %v", err)
		}
		if err := proto.Unmarshal(data, read); err != nil {
			t.Fatalf("the reader refuses %v: %v", written, err)
		}
		if !keeps(written, read) {
			t.Fatalf("%v is read as %v", written, read)
		}
	}
}

func fill(t *rapid.T, message protoreflect.Message, depth int) {
	fields := message.Descriptor().Fields()
	for i := range fields.Len() {
		f := fields.Get(i)
		if f.Cardinality() != protoreflect.Required && (depth <= 0 || rapid.IntRange(0, 3).Draw(t, "set") == 3) {
			continue
		}
		switch {
		case f.IsMap():
			for key := range int32(2) {
				message.Mutable(f).Map().Set(protoreflect.ValueOf(key).MapKey(), draw(t, f.MapValue(), depth))
			}
		case f.IsList():
			for range 2 {
				message.Mutable(f).List().Append(draw(t, f, depth))
			}
		default:
			message.Set(f, draw(t, f, depth))
		}
	}
}

func draw(t *rapid.T, f protoreflect.FieldDescriptor, depth int) protoreflect.Value {
	if f.Message() != nil {
		message := dynamicpb.NewMessage(f.Message())
		fill(t, message, depth-1)
		return protoreflect.ValueOf(message)
	}
	bits := rapid.SampledFrom([]uint64{math.MaxUint64, math.MaxInt64, math.MaxUint32, math.MaxInt32, 2, 1, 0}).Draw(t, "bits")
	switch f.Kind() {
	case protoreflect.EnumKind:
		return protoreflect.ValueOf(f.Enum().Values().Get(int(bits % uint64(f.Enum().Values().Len()))).Number())
	case protoreflect.BoolKind:
		return protoreflect.ValueOf(bits != 0)
	case protoreflect.Int32Kind, protoreflect.Sint32Kind, protoreflect.Sfixed32Kind:
		return protoreflect.ValueOf(int32(bits))
	case protoreflect.Int64Kind, protoreflect.Sint64Kind, protoreflect.Sfixed64Kind:
		return protoreflect.ValueOf(int64(bits))
	case protoreflect.Uint32Kind, protoreflect.Fixed32Kind:
		return protoreflect.ValueOf(uint32(bits))
	case protoreflect.FloatKind:
		return protoreflect.ValueOf(float32(bits))
	case protoreflect.DoubleKind:
		return protoreflect.ValueOf(float64(bits))
	case protoreflect.StringKind:
		return protoreflect.ValueOf(rapid.String().Draw(t, "text"))
	case protoreflect.BytesKind:
		return protoreflect.ValueOf([]byte{0xff, byte(bits)})
	}
	return protoreflect.ValueOf(bits)
}

// keeps reports whether every field that both declare has kept its values.
func keeps(written, read protoreflect.Message) bool {
	kept := true
	written.Range(func(from protoreflect.FieldDescriptor, _ protoreflect.Value) bool {
		if to := read.Descriptor().Fields().ByNumber(from.Number()); to != nil {
			kept = slices.EqualFunc(valuesOf(written, from), valuesOf(read, to), same) && isDeclared(read, to)
		}
		return kept
	})
	return kept
}

// valuesOf lists a field's values. Those of a map are its entries, as on the wire.
func valuesOf(message protoreflect.Message, f protoreflect.FieldDescriptor) (values []protoreflect.Value) {
	switch value := message.Get(f); {
	case f.IsMap():
		value.Map().Range(func(key protoreflect.MapKey, item protoreflect.Value) bool {
			entry := dynamicpb.NewMessage(f.Message())
			entry.Set(f.MapKey(), key.Value())
			entry.Set(f.MapValue(), item)
			values = append(values, protoreflect.ValueOf(entry))
			return true
		})
		slices.SortFunc(values, func(a, b protoreflect.Value) int {
			return int(a.Message().Get(f.MapKey()).Int() - b.Message().Get(f.MapKey()).Int())
		})
	case f.IsList():
		for i := range value.List().Len() {
			values = append(values, value.List().Get(i))
		}
	case message.Has(f) || !f.HasPresence():
		values = append(values, value)
	}
	return values
}

// isDeclared makes up for Go's decoder, which keeps the unknown numbers of closed enums too.
func isDeclared(message protoreflect.Message, f protoreflect.FieldDescriptor) bool {
	return f.Enum() == nil || !f.Enum().IsClosed() || !slices.ContainsFunc(valuesOf(message, f), func(v protoreflect.Value) bool {
		return f.Enum().Values().ByNumber(v.Enum()) == nil
	})
}

func same(written, read protoreflect.Value) bool {
	message, isMessage := written.Interface().(protoreflect.Message)
	if !isMessage {
		return plain(written) == plain(read)
	}
	if data, isBytes := read.Interface().([]byte); isBytes {
		encoded, err := proto.MarshalOptions{Deterministic: true}.Marshal(message.Interface())
		return err == nil && bytes.Equal(encoded, data)
	}
	other, isMessage := read.Interface().(protoreflect.Message)
	return isMessage && keeps(message, other)
}

// plain spells a scalar so that equal values of different types are equal.
func plain(value protoreflect.Value) string {
	switch v := value.Interface().(type) {
	case bool:
		return map[bool]string{false: "0", true: "1"}[v]
	case []byte:
		return string(v)
	case float32, float64:
		return big.NewFloat(value.Float()).Text('f', 0)
	}
	return value.String()
}
