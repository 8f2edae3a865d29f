package markdown

import (
	"bytes"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// goldmark takes quadratic time over some inputs. These limits keep it linear;
// markup beyond them stays text.
const (
	maxDepth   = 12   // quotes, lists and their items around a block
	maxMarks   = 600  // tries at inline markup in one paragraph
	maxColumns = 24   // of a table
	maxCells   = 4096 // of a table
)

// linkSchemes are the only kinds of address that can be clicked.
var linkSchemes = []string{"http", "https", "mailto", "buzz"}

// syntax is GitHub's Markdown without HTML, reference links and underlined
// headings, each of which swallows text that people type or paste in a chat.
var syntax = parser.NewParser(
	parser.WithBlockParsers(
		util.Prioritized(parser.NewThematicBreakParser(), 200),
		util.Prioritized(shallow{parser.NewListParser()}, 300),
		util.Prioritized(parser.NewListItemParser(), 400),
		util.Prioritized(parser.NewCodeBlockParser(), 500),
		util.Prioritized(parser.NewATXHeadingParser(), 600),
		util.Prioritized(parser.NewFencedCodeBlockParser(), 700),
		util.Prioritized(shallow{parser.NewBlockquoteParser()}, 800),
		util.Prioritized(parser.NewParagraphParser(), 1000),
	),
	parser.WithInlineParsers(
		util.Prioritized(extension.NewTaskCheckBoxParser(), 0),
		util.Prioritized(rationed{parser.NewCodeSpanParser()}, 100),
		util.Prioritized(rationed{parser.NewLinkParser()}, 200),
		util.Prioritized(rationed{parser.NewAutoLinkParser()}, 300),
		util.Prioritized(rationed{parser.NewEmphasisParser()}, 500),
		util.Prioritized(rationed{extension.NewStrikethroughParser()}, 500),
		util.Prioritized(rationed{extension.NewLinkifyParser()}, 999),
	),
	parser.WithParagraphTransformers(util.Prioritized(smallTables{extension.NewTableParagraphTransformer()}, 200)),
	parser.WithASTTransformers(util.Prioritized(extension.NewTableASTTransformer(), 0)),
)

// shallow opens no block deeper than maxDepth.
type shallow struct{ parser.BlockParser }

func (s shallow) Open(parent ast.Node, r text.Reader, pc parser.Context) (ast.Node, parser.State) {
	depth := 0
	for n := parent; n.Parent() != nil; n = n.Parent() {
		depth++
	}
	if depth >= maxDepth {
		return nil, parser.NoChildren
	}
	return s.BlockParser.Open(parent, r, pc)
}

// rationed gives up on a paragraph after maxMarks tries, each of which may
// scan all of it.
type rationed struct{ parser.InlineParser }

type ration struct {
	paragraph ast.Node
	used      int
}

var rationKey = parser.NewContextKey()

func (p rationed) Parse(parent ast.Node, r text.Reader, pc parser.Context) ast.Node {
	// A try at a space or at the start of a line ends with its word.
	if util.IsPunct(r.Peek()) {
		left := pc.ComputeIfAbsent(rationKey, func() any { return &ration{} }).(*ration)
		if left.paragraph != parent {
			*left = ration{paragraph: parent}
		}
		if left.used++; left.used > maxMarks {
			return nil
		}
	}
	return p.InlineParser.Parse(parent, r, pc)
}

func (p rationed) CloseBlock(parent ast.Node, r text.Reader, pc parser.Context) {
	if closer, ok := p.InlineParser.(parser.CloseBlocker); ok {
		closer.CloseBlock(parent, r, pc)
	}
}

// smallTables refuses large tables, whose short rows would be padded with cells.
type smallTables struct{ parser.ParagraphTransformer }

func (t smallTables) Transform(node *ast.Paragraph, r text.Reader, pc parser.Context) {
	lines, bars := node.Lines(), 0
	for i := range lines.Len() {
		line := lines.At(i)
		bars = max(bars, bytes.Count(line.Value(r.Source()), []byte("|")))
	}
	if bars > 0 && bars <= maxColumns+1 && bars*lines.Len() <= maxCells {
		t.ParagraphTransformer.Transform(node, r, pc)
	}
}
