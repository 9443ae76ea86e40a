package sandbox

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"unicode/utf8"

	"github.com/google/go-github/v62/github"
)

const (
	maxOutputBytes       = 65535
	maxAnnotations       = 50 // in one request
	maxAnnotationBytes   = 64 << 10
	maxAnnotationTitle   = 255
	maxActions           = 3
	maxActionLabel       = 20
	maxActionDescription = 40
	maxActionIdentifier  = 20
)

// checkProblem says why GitHub would refuse to write a check run, if it would.
func checkProblem(request github.CreateCheckRunOptions) string {
	problems := []string{
		oneOf("status", cmp.Or(request.GetStatus(), completed), "queued", "in_progress", completed),
		oneOf("conclusion", cmp.Or(request.GetConclusion(), "success"),
			"action_required", "cancelled", "failure", "neutral", "success", "skipped", "timed_out"),
		atMost("actions", len(request.Actions), maxActions, "items"),
	}
	if request.Conclusion == nil && (request.GetStatus() == completed || request.CompletedAt != nil) {
		problems = append(problems, `"conclusion" wasn't supplied.`)
	}
	if details := request.GetDetailsURL(); details != "" {
		if u, err := url.Parse(details); err != nil || u.Scheme != "http" && u.Scheme != "https" {
			problems = append(problems, "details_url must use the http or https scheme.")
		}
	}
	for _, action := range request.Actions {
		action = cmp.Or(action, &github.CheckRunAction{})
		problems = append(problems,
			shortText("label", action.Label, maxActionLabel),
			shortText("description", action.Description, maxActionDescription),
			shortText("identifier", action.Identifier, maxActionIdentifier))
	}
	if output := request.Output; output != nil {
		problems = append(problems,
			required("title", output.GetTitle()),
			required("summary", output.GetSummary()),
			atMost("summary", len(output.GetSummary()), maxOutputBytes, "bytes"),
			atMost("annotations", len(output.Annotations), maxAnnotations, "items"))
		problems = append(problems, each(output.Annotations, annotationProblem)...)
	}
	return cmp.Or(problems...)
}

func annotationProblem(a *github.CheckRunAnnotation) string {
	switch {
	case a.GetStartLine() < 1 || a.GetEndLine() < a.GetStartLine():
		return "start_line must be at least 1, and end_line at least start_line."
	case a.GetStartLine() != a.GetEndLine() && (a.StartColumn != nil || a.EndColumn != nil):
		return "Columns are allowed only where start_line and end_line are the same."
	}
	return cmp.Or(
		required("path", a.GetPath()),
		required("message", a.GetMessage()),
		oneOf("annotation_level", a.GetAnnotationLevel(), "notice", "warning", "failure"),
		atMost("message", len(a.GetMessage()), maxAnnotationBytes, "bytes"),
		atMost("raw_details", len(a.GetRawDetails()), maxAnnotationBytes, "bytes"),
		atMost("title", len(a.GetTitle()), maxAnnotationTitle, "bytes"))
}

// Each of these returns the problem with a property, or "".

func required(name, value string) string {
	if value == "" {
		return fmt.Sprintf("%q wasn't supplied.", name)
	}
	return ""
}

func oneOf(name, value string, allowed ...string) string {
	if !slices.Contains(allowed, value) {
		return fmt.Sprintf("For '%s', %q is not a member of %q.", name, value, allowed)
	}
	return ""
}

func atMost(name string, size, limit int, unit string) string {
	if size > limit {
		return fmt.Sprintf("For '%s', only %d %s are allowed; %d were supplied.", name, limit, unit, size)
	}
	return ""
}

func shortText(name, value string, limit int) string {
	return cmp.Or(required(name, value), atMost(name, utf8.RuneCountInString(value), limit, "characters"))
}
