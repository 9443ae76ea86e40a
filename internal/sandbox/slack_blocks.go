package sandbox

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/slack-go/slack"
)

const (
	maxBlocks          = 50
	maxSectionText     = 3000
	maxSectionFields   = 10
	maxFieldText       = 2000
	maxHeaderText      = 150
	maxContextElements = 10
	maxActionElements  = 25
	maxButtonText      = 75
)

// blocksProblem says why Slack would refuse a message's blocks, if it would.
func blocksProblem(blocks []slack.Block) string {
	problems := []string{atMost("blocks", len(blocks), maxBlocks, "items")}
	ids := map[string]bool{}
	for _, block := range blocks {
		if id := block.ID(); id != "" && ids[id] {
			return fmt.Sprintf("block_id %q is not unique.", id)
		}
		ids[block.ID()] = true
		problems = append(problems, blockProblems(block)...)
	}
	return cmp.Or(problems...)
}

func blockProblems(block slack.Block) (problems []string) {
	switch b := block.(type) {
	case *slack.DividerBlock:
	case *slack.HeaderBlock:
		problems = append(problems, textProblem("header", b.Text, maxHeaderText, slack.PlainTextType))
	case *slack.SectionBlock:
		problems = append(problems, atMost("fields", len(b.Fields), maxSectionFields, "items"))
		if b.Text != nil || len(b.Fields) == 0 {
			problems = append(problems, textProblem("text", b.Text, maxSectionText, slack.PlainTextType, slack.MarkdownType))
		}
		for _, field := range b.Fields {
			problems = append(problems, textProblem("field", field, maxFieldText, slack.PlainTextType, slack.MarkdownType))
		}
	case *slack.ContextBlock:
		problems = append(problems, elementsProblem(len(b.ContextElements.Elements), maxContextElements))
		for _, text := range only[*slack.TextBlockObject](b.ContextElements.Elements) {
			problems = append(problems, textProblem("element", text, maxSectionText, slack.PlainTextType, slack.MarkdownType))
		}
	case *slack.ActionBlock:
		elements := cmp.Or(b.Elements, &slack.BlockElements{}).ElementSet
		problems = append(problems, elementsProblem(len(elements), maxActionElements))
		for _, button := range only[*slack.ButtonBlockElement](elements) {
			problems = append(problems, textProblem("button", button.Text, maxButtonText, slack.PlainTextType))
		}
	default:
		problems = append(problems, fmt.Sprintf("The sandbox has no rules for a block of type %q.", block.BlockType()))
	}
	return problems
}

func elementsProblem(count, limit int) string {
	if count == 0 {
		return required("elements", "")
	}
	return atMost("elements", count, limit, "items")
}

func textProblem(name string, text *slack.TextBlockObject, limit int, types ...string) string {
	switch {
	case text == nil:
		return required(name, "")
	case text.Type == slack.PlainTextType && text.Verbatim:
		return "verbatim is only for mrkdwn."
	case text.Type == slack.MarkdownType && text.Emoji != nil:
		return "emoji is only for plain_text."
	}
	return cmp.Or(oneOf("type", text.Type, types...), shortText(name, text.Text, limit))
}

// only picks out the elements of one type.
func only[T, Element any](elements []Element) (picked []T) {
	for _, element := range elements {
		if t, ok := any(element).(T); ok {
			picked = append(picked, t)
		}
	}
	return picked
}

var (
	slackLink     = regexp.MustCompile(`<([^<>|]+)\|([^<>]+)>`)
	slackEntities = strings.NewReplacer("&lt;", "<", "&gt;", ">", "&amp;", "&")
)

// ShownBlock is one of a message's blocks, reduced to its pieces of text. A button is a link.
type ShownBlock struct {
	Kind  slack.MessageBlockType
	Texts []*slack.TextBlockObject
}

// Shown is what people see of the message.
func (m Message) Shown() []ShownBlock {
	if len(m.Blocks) == 0 {
		return []ShownBlock{{slack.MBTSection, []*slack.TextBlockObject{{Type: slack.MarkdownType, Text: m.Text}}}}
	}
	return each(m.Blocks, func(block slack.Block) ShownBlock { return ShownBlock{block.BlockType(), textsOf(block)} })
}

func textsOf(block slack.Block) []*slack.TextBlockObject {
	switch b := block.(type) {
	case *slack.HeaderBlock:
		return []*slack.TextBlockObject{b.Text}
	case *slack.SectionBlock:
		if b.Text == nil {
			return b.Fields
		}
		return append([]*slack.TextBlockObject{b.Text}, b.Fields...)
	case *slack.ContextBlock:
		return only[*slack.TextBlockObject](b.ContextElements.Elements)
	case *slack.ActionBlock:
		return each(only[*slack.ButtonBlockElement](b.Elements.ElementSet), func(button *slack.ButtonBlockElement) *slack.TextBlockObject {
			if button.URL == "" {
				return button.Text
			}
			return &slack.TextBlockObject{Type: slack.MarkdownType, Text: "<" + button.URL + "|" + button.Text.Text + ">"}
		})
	}
	return nil
}

// String is the message as a person would read it: a line for each piece of
// text, with links spelled out and escapes undone.
func (m Message) String() string {
	return strings.Join(each(m.Shown(), func(b ShownBlock) string {
		switch texts := each(b.Texts, readable); b.Kind {
		case slack.MBTDivider:
			return "---"
		case slack.MBTContext:
			return strings.Join(texts, "  ")
		default:
			return strings.Join(texts, "\n")
		}
	}), "\n")
}

func readable(text *slack.TextBlockObject) string {
	if text.Type == slack.MarkdownType {
		return slackEntities.Replace(slackLink.ReplaceAllString(text.Text, "$2 ($1)"))
	}
	return slackEntities.Replace(text.Text)
}
