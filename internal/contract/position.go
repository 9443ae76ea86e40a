package contract

import (
	"cmp"
	"fmt"
)

// Pos is a line of a file. The zero Pos is nowhere.
type Pos struct {
	File string
	Line int
}

func (p Pos) String() string { return fmt.Sprintf("%s:%d", p.File, p.Line) }

// Compare orders positions by file, then line.
func (p Pos) Compare(other Pos) int {
	return cmp.Or(cmp.Compare(p.File, other.File), cmp.Compare(p.Line, other.Line))
}

// Stated is a value with the place that states it. One that nobody stated is
// zero, which tells "0d" from "not set".
type Stated[T any] struct {
	Value T
	Pos   Pos
}

// IsSet reports whether some file states the value.
func (s Stated[T]) IsSet() bool { return s.Pos != Pos{} }

// Or returns s if it is set, and otherwise fallback.
func (s Stated[T]) Or(fallback Stated[T]) Stated[T] {
	if s.IsSet() {
		return s
	}
	return fallback
}

// Problem is something wrong in a file that a user wrote. Its message gives
// the cause and what to do.
type Problem struct {
	Pos     Pos
	Message string
}

// Problemf returns a problem at pos.
func Problemf(pos Pos, format string, args ...any) *Problem {
	return &Problem{Pos: pos, Message: fmt.Sprintf(format, args...)}
}

func (p Problem) Error() string { return p.Pos.String() + ": " + p.Message }
