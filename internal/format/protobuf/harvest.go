package protobuf

import (
	"slices"
	"strings"

	"github.com/bufbuild/protocompile/ast"
	"github.com/bufbuild/protocompile/parser"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/contractbot/contractbot/internal/contract"
)

// declaration is what the source says of a named thing, and its descriptor doesn't.
type declaration struct {
	line    int
	comment string
	// options are as written, without those that descriptors answer for.
	options contract.Notes
}

// harvester copies lines, comments and options out of a syntax tree.
type harvester struct {
	*file
	result parser.Result
	// interpreted are the lists of standard options, which interpreting must empty.
	interpreted []*optionList
}

func (h *harvester) harvest() {
	tree := h.result.AST()
	h.declared = map[protoreflect.FullName]*declaration{}
	h.types = map[protoreflect.FullName]descriptorpb.FieldDescriptorProto_Type{}
	h.header(tree)

	scope := protoreflect.FullName(h.proto.GetPackage())
	h.members(scope, h.proto.MessageType, h.proto.EnumType, h.proto.Extension)
	for _, service := range h.proto.Service {
		name, d := h.declare(scope, service)
		if service.Options != nil {
			d.options = h.sift(&service.Options.UninterpretedOption)
		}
		for _, method := range service.Method {
			if _, d := h.declare(name, method); method.Options != nil {
				d.options = h.sift(&method.Options.UninterpretedOption)
			}
		}
	}
}

func (h *harvester) header(tree *ast.FileNode) {
	if tree.Syntax != nil {
		h.syntaxLine = h.line(tree.Syntax)
	} else if tree.Edition != nil {
		h.syntaxLine = h.line(tree.Edition)
	}
	for _, decl := range tree.Decls {
		switch decl := decl.(type) {
		case *ast.PackageNode:
			h.packageLine = h.line(decl)
		case *ast.ImportNode:
			public := decl.Modifier != nil && decl.Modifier.Val == "public"
			h.imports = append(h.imports, importStatement{decl.Name.AsString(), h.line(decl), public})
		}
	}
	h.dialect = h.proto.GetSyntax() + h.proto.GetEdition().String()
	if h.proto.Options == nil {
		return
	}
	h.options = map[string]contract.Stated[string]{}
	for _, option := range h.proto.Options.UninterpretedOption {
		pos := h.at(h.line(h.result.OptionNode(option)))
		for _, s := range h.settings(option) {
			if strings.HasPrefix(s.key, "features.") && !s.isCustom() {
				h.dialect += s.key + s.value
			} else {
				h.options[s.key] = contract.Stated[string]{Value: s.value, Pos: pos}
			}
		}
	}
	for key, value := range h.sift(&h.proto.Options.UninterpretedOption) {
		h.options[key] = contract.Stated[string]{Value: value, Pos: h.options[key].Pos} // with all of a repeated one's values
	}
}

func (h *harvester) members(scope protoreflect.FullName, messages []*descriptorpb.DescriptorProto, enums []*descriptorpb.EnumDescriptorProto, fields []*descriptorpb.FieldDescriptorProto) {
	for _, field := range fields {
		h.field(scope, field)
	}
	for _, message := range messages {
		h.message(scope, message)
	}
	for _, enum := range enums {
		name, d := h.declare(scope, enum)
		h.types[name] = descriptorpb.FieldDescriptorProto_TYPE_ENUM
		if enum.Options != nil {
			d.options = h.sift(&enum.Options.UninterpretedOption)
		}
		for _, value := range enum.Value {
			// A value's name is in the scope of its enum's parent.
			if _, d := h.declare(scope, value); value.Options != nil {
				d.options = h.sift(&value.Options.UninterpretedOption)
			}
		}
	}
}

func (h *harvester) message(scope protoreflect.FullName, message *descriptorpb.DescriptorProto) {
	name, d := h.declare(scope, message)
	h.types[name] = descriptorpb.FieldDescriptorProto_TYPE_MESSAGE
	if message.Options != nil {
		d.options = h.sift(&message.Options.UninterpretedOption)
	}
	if d.options["message_set_wire_format"] != "" {
		// Go has no MessageSet, so it is read as the plain message that it declares.
		for _, span := range message.ExtensionRange {
			span.End = new(min(span.GetEnd(), maxFieldNumber+1))
		}
	}
	for _, oneof := range message.OneofDecl {
		if _, d := h.declare(name, oneof); oneof.Options != nil {
			d.options = h.sift(&oneof.Options.UninterpretedOption)
		}
	}
	h.members(name, message.NestedType, message.EnumType, slices.Concat(message.Field, message.Extension))
}

const maxFieldNumber = 1<<29 - 1

func (h *harvester) field(scope protoreflect.FullName, field *descriptorpb.FieldDescriptorProto) {
	_, d := h.declare(scope, field)
	if field.Options == nil {
		return
	}
	// The interpreter can't take the default of a type that is not yet resolved.
	field.Options.UninterpretedOption = slices.DeleteFunc(field.Options.UninterpretedOption, func(option *descriptorpb.UninterpretedOption) bool {
		isEnumDefault := field.Type == nil && option.Name[0].GetNamePart() == "default" && option.IdentifierValue != nil
		if isEnumDefault {
			field.DefaultValue = option.IdentifierValue
		}
		return isEnumDefault
	})
	d.options = h.sift(&field.Options.UninterpretedOption)
}

type namedProto interface {
	proto.Message
	GetName() string
}

func (h *harvester) declare(scope protoreflect.FullName, element namedProto) (protoreflect.FullName, *declaration) {
	name := scope.Append(protoreflect.Name(element.GetName()))
	info := h.result.AST().NodeInfo(h.result.Node(element))
	d := &declaration{line: info.Start().Line, comment: commentOn(info)}
	if first := h.declared[name]; first != nil {
		h.Failf(h.at(max(d.line, first.line)), "%s is declared twice, first on line %d; rename one", name, min(d.line, first.line))
	}
	h.declared[name] = d
	return name, d
}

func (h *harvester) line(node ast.Node) int { return h.result.AST().NodeInfo(node).Start().Line }

// commentOn joins the comments that touch a declaration, above it and behind it.
func commentOn(info ast.NodeInfo) string {
	leading, trailing := info.LeadingComments(), info.TrailingComments()
	first := leading.Len()
	for gap := info.LeadingWhitespace(); first > 0 && strings.Count(gap, "\n") < 2; gap = leading.Index(first).LeadingWhitespace() {
		first--
	}
	var text strings.Builder
	add := func(comment ast.Comment) {
		for line := range strings.Lines(comment.RawText()) {
			if line = strings.Trim(line, "/* \t\n"); line != "" && text.Len() > 0 {
				text.WriteByte(' ')
			}
			text.WriteString(line)
		}
	}
	for i := first; i < leading.Len(); i++ {
		add(leading.Index(i))
	}
	for i := range trailing.Len() {
		add(trailing.Index(i))
	}
	return text.String()
}
