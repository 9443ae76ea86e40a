package pages

import (
	"html/template"
	"regexp"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/util"
)

var (
	htmlComment = regexp.MustCompile(`(?s)<!--.*?-->`)
	// harmless matches some tags with no attributes, once they are escaped.
	harmless = regexp.MustCompile(`&lt;(/?(?:details|summary|sub|sup|br|b|i|code|kbd))&gt;`)
)

// markdown renders a comment. A suggestion in it is shown in place of the replaced lines.
func markdown(text string, replaced []string) template.HTML {
	var out strings.Builder
	converter := goldmark.New(
		goldmark.WithExtensions(extension.GFM),
		goldmark.WithRendererOptions(html.WithHardWraps(), renderer.WithNodeRenderers(util.Prioritized(commentRenderer{replaced}, 0))))
	_ = converter.Convert([]byte(text), &out)             // into memory
	return template.HTML(strings.TrimSpace(out.String())) //nolint:gosec // goldmark and commentRenderer have escaped it
}

// commentRenderer takes over raw HTML, which goldmark keeps or drops whole, and fences.
type commentRenderer struct{ replaced []string }

func (c commentRenderer) RegisterFuncs(r renderer.NodeRendererFuncRegisterer) {
	for kind, render := range map[ast.NodeKind]func([]byte, ast.Node) string{
		ast.KindRawHTML: inlineHTML, ast.KindHTMLBlock: blockHTML, ast.KindFencedCodeBlock: c.fence,
	} {
		r.Register(kind, func(w util.BufWriter, source []byte, node ast.Node, entering bool) (_ ast.WalkStatus, err error) {
			if entering {
				_, err = w.WriteString(render(source, node))
			}
			return ast.WalkContinue, err
		})
	}
}

func inlineHTML(source []byte, node ast.Node) string {
	return defuse(node.(*ast.RawHTML).Segments.Value(source))
}

func blockHTML(source []byte, node ast.Node) string {
	raw := node.Lines().Value(source)
	if block := node.(*ast.HTMLBlock); block.HasClosure() {
		raw = append(raw, block.ClosureLine.Value(source)...)
	}
	return defuse(raw)
}

// defuse hides comments, and turns all but the harmless tags into text.
func defuse(raw []byte) string {
	escaped := strings.NewReplacer("<", "&lt;", ">", "&gt;").Replace(string(htmlComment.ReplaceAll(raw, nil)))
	return harmless.ReplaceAllString(escaped, "<$1>")
}

func (c commentRenderer) fence(source []byte, node ast.Node) string {
	code := string(node.Lines().Value(source))
	if string(node.(*ast.FencedCodeBlock).Language(source)) != "suggestion" {
		return "<pre><code>" + template.HTMLEscapeString(code) + "</code></pre>"
	}
	var out strings.Builder
	out.WriteString(`<figure class="suggestion"><figcaption>Suggested change</figcaption>`)
	for _, text := range c.replaced {
		out.WriteString("<del>" + template.HTMLEscapeString(text) + "</del>")
	}
	for text := range strings.Lines(code) {
		out.WriteString("<ins>" + template.HTMLEscapeString(strings.TrimSuffix(text, "\n")) + "</ins>")
	}
	return out.String() + "</figure>"
}
