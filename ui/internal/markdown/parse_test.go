package markdown

import (
	"fmt"
	"strings"
	"testing"

	"buzz/ui/internal/look"
)

// marked writes a document out with its formats in braces.
func marked(d *Document) string {
	var out strings.Builder
	for _, s := range d.spans {
		var marks string
		for i, letter := range "bisc-@" {
			if s.style&(1<<i) != 0 && letter != '-' {
				marks += string(letter)
			}
		}
		if marks += s.link; marks == "" {
			out.WriteString(d.text[s.start:s.end])
		} else {
			fmt.Fprintf(&out, "{%s|%s}", marks, d.text[s.start:s.end])
		}
	}
	return out.String()
}

func TestParse(t *testing.T) {
	mentions := []Mention{{Name: "Ana"}, {Name: "Ana Li_m"}, {Name: "Scout", Npub: "npub1scout"}}
	for source, want := range map[string]string{
		"one\ntwo\r\nthree\n\nfour":             "one\ntwo\nthree\nfour",
		"\ufeff# Title":                         "{b|Title}",
		"**b** *i* ~~s~~ `c` ***bi***":          "{b|b} {i|i} {s|s} {c|c} {bi|bi}",
		`\*a\* &amp; &#65; snake_case_name`:     "*a* & A snake_case_name",
		"<b>hi</b>\n\n<script>\nx\n</script>":   "<b>hi</b>\n<script>\nx\n</script>",
		"[1]: https://a.example":                "[1]: {https://a.example|https://a.example}",
		"[docs](https://a.example/x)":           "{https://a.example/x|docs}",
		"www.a.example or b@a.example":          "{http://www.a.example|www.a.example} or {mailto:b@a.example|b@a.example}",
		"see buzz://message?channel=c&id=1.":    "see {buzz://message?channel=c&id=1|buzz://message?channel=c&id=1}.",
		"[x](javascript:alert(1))":              "x (javascript:alert(1))",
		"[x](FILE:///etc/passwd) <file:///a>":   "x (FILE:///etc/passwd) file:///a",
		"![cat](https://a.example/c.png)":       "{https://a.example/c.png|cat}",
		"![](https://a.example/c.png)":          "{https://a.example/c.png|https://a.example/c.png}",
		"@ana, @Ana Li_m @Anabel @Ben x@Ana":    "{@|@Ana}, {@|@Ana Li_m} @Anabel @Ben x@Ana",
		"nostr:npub1scout! nostr:npub1other":    "{@|@Scout}! nostr:npub1other",
		"`@Ana`":                                "{c|@Ana}",
		"- a\n  - b\n- [x] c\n\n9. d\n10. e":    "• a\n  • b\n✓ c\n9. d\n10. e",
		"> quoted\n>> twice":                    "quoted\ntwice",
		"| a | b |\n|---|--:|\n| 1 | `x\\|y` |": "{b|a}\t{b|b}\n1\t{c|x|y}",
		"```\n\tkeep  *this*\n\n```":            "{c|\tkeep  *this*\n}",
		"bad \xff byte":                         "bad \ufffd byte",
	} {
		if got := marked(Parse(source, mentions)); got != want {
			t.Errorf("Parse(%q)\n got %q\nwant %q", source, got, want)
		}
	}
}

func TestCodeIsColouredAndKeptExactly(t *testing.T) {
	const source = "func main() {\n\tprintln(\"hi\") // greet\n}"
	doc := Parse("```go\n"+source+"\n```", nil)
	if doc.Text() != source {
		t.Fatalf("the code became %q", doc.Text())
	}
	for word, want := range map[string]look.Role{"func": look.SyntaxKeyword, `"hi"`: look.SyntaxString, "greet": look.SyntaxComment} {
		if got := doc.spans[doc.spanAt(strings.Index(source, word))].color; got != want {
			t.Errorf("%s is coloured %q, want %q", word, got, want)
		}
	}
}

// hostile are patterns that cost naive parsers and layouts dearly when repeated.
var hostile = map[string]string{
	"quotes": ">", "lists": "- ", "brackets": "[", "links": "[a](", "images": "![[]()", "emphasis": "*a_ ",
	"ticks": "`a``", "angles": "<a:", "underscores": "_a", "word": "x", "lines": "a\n", "marks": "\u0301",
	"columns": "|-", "rows": "a|b\n-|-\n", "fences": "```x\n```\n", "ats": "@", "emoji": "👨‍👩‍👧", "spaces": "a.  ",
	"flags": "🇦", "addresses": "www.a(",
}

func repeated(pattern string, size int) string { return strings.Repeat(pattern, size/len(pattern)) }

func TestMarkupPastTheLimitsStaysText(t *testing.T) {
	doc := Parse(strings.Repeat(">", 1000)+" deep", nil)
	if want := strings.Repeat(">", 1000-maxDepth) + " deep"; doc.Text() != want || len(doc.blocks[0].within) != maxDepth {
		t.Errorf("1000 quotes gave %d levels and %d bytes", len(doc.blocks[0].within), len(doc.Text()))
	}
	doc = Parse(strings.Repeat("*a* ", maxMarks)+"\n\n*b*", nil)
	if got := marked(doc); !strings.HasPrefix(got, "{i|a}") || !strings.HasSuffix(got, "*a*\n{i|b}") {
		t.Errorf("a paragraph of %d marks ends in %q", 2*maxMarks, got[len(got)-20:])
	}
	wide := strings.Repeat("|a", 100) + "\n" + strings.Repeat("|-", 100)
	if got := Parse(wide, nil).Text(); got != wide {
		t.Errorf("a table of 100 columns became %q", got)
	}
}
