package protobuf

import (
	"sync"

	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"
	"google.golang.org/protobuf/types/known/anypb"
	"google.golang.org/protobuf/types/known/apipb"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/fieldmaskpb"
	"google.golang.org/protobuf/types/known/sourcecontextpb"
	"google.golang.org/protobuf/types/known/structpb"
	"google.golang.org/protobuf/types/known/timestamppb"
	"google.golang.org/protobuf/types/known/typepb"
	"google.golang.org/protobuf/types/known/wrapperspb"
)

// wellKnown has the files that come with protoc, by their import paths. They
// are shared by every Load, and never change.
var wellKnown = sync.OnceValue(func() map[string]*file {
	files := map[string]*file{}
	for _, descriptor := range []protoreflect.FileDescriptor{
		anypb.File_google_protobuf_any_proto,
		apipb.File_google_protobuf_api_proto,
		descriptorpb.File_google_protobuf_descriptor_proto,
		durationpb.File_google_protobuf_duration_proto,
		emptypb.File_google_protobuf_empty_proto,
		fieldmaskpb.File_google_protobuf_field_mask_proto,
		sourcecontextpb.File_google_protobuf_source_context_proto,
		structpb.File_google_protobuf_struct_proto,
		timestamppb.File_google_protobuf_timestamp_proto,
		typepb.File_google_protobuf_type_proto,
		wrapperspb.File_google_protobuf_wrappers_proto,
	} {
		f := &file{path: descriptor.Path(), descriptor: descriptor, types: map[protoreflect.FullName]descriptorpb.FieldDescriptorProto_Type{}}
		for d := range declarations(descriptor) {
			switch d.(type) {
			case protoreflect.MessageDescriptor:
				f.types[d.FullName()] = descriptorpb.FieldDescriptorProto_TYPE_MESSAGE
			case protoreflect.EnumDescriptor:
				f.types[d.FullName()] = descriptorpb.FieldDescriptorProto_TYPE_ENUM
			}
		}
		files[f.path] = f
	}
	return files
})

func (f *file) isWellKnown() bool { return wellKnown()[f.path] == f }
