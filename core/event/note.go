package event

import (
	"buzz/core/kind"
)

// Note builds a short note to the whole community, in reply to another unless replyTo is "".
func Note(text string, replyTo ID) *Event {
	return newOrdered(kind.Note, text, InThread(replyTo).tags()...)
}

// A Contact is someone whom a member follows (NIP-02).
type Contact struct {
	PubKey  PubKey `json:"pubkey"`
	Relay   string `json:"relay_url"`
	Petname string `json:"petname"`
}

// Contacts builds the signer's whole list of contacts.
func Contacts(contacts []Contact) *Event {
	e := New(kind.Contacts, "")
	for _, c := range contacts {
		e.Tags = append(e.Tags, Tag{"p", string(c.PubKey), c.Relay, c.Petname})
	}
	return e
}

// An Article is a long note that keeps its name through its versions (NIP-23).
type Article struct {
	Slug, Title, Summary string
	Topics               []string
	Text                 string
	PublishedAt          int64 // of its first version
}

// Event builds a.
func (a Article) Event() *Event {
	tags := Tags{{"d", a.Slug}, {"title", a.Title}}.with("summary", a.Summary).with("published_at", digits(a.PublishedAt))
	for _, topic := range a.Topics {
		tags = tags.with("t", topic)
	}
	return New(kind.Article, a.Text, tags...)
}

// ReadArticle reads a kind.Article event.
func ReadArticle(e *Event) Article {
	published, _ := e.Tags.whole("published_at", maxUnix) // a malformed one counts as none
	return Article{
		Slug: e.Identifier(), Title: e.Tags.Value("title"), Summary: e.Tags.Value("summary"),
		Topics: values[string](e.Tags, "t"), Text: e.Content, PublishedAt: published,
	}
}
