package conversation

import (
	"fmt"
	"strings"

	"fyne.io/fyne/v2/lang"

	"buzz/core/event"
	"buzz/core/workspace"
	"buzz/ui/internal/composer"
	"buzz/ui/internal/say"
)

// A namesake is a member under the name that is offered for them. Members who
// share a name are numbered, as in "Sam (2)", so that each can be picked.
type namesake struct {
	workspace.Person
	alias string
}

func namesakes(members []workspace.Person) []namesake {
	total, seen := map[string]int{}, map[string]int{}
	for _, m := range members {
		total[strings.ToLower(m.Name)]++
	}
	all := make([]namesake, len(members))
	for i, m := range members {
		all[i] = namesake{m, m.Name}
		if name := strings.ToLower(m.Name); total[name] > 1 {
			seen[name]++
			all[i].alias = fmt.Sprintf("%s (%d)", m.Name, seen[name])
		}
	}
	return all
}

// mentionable returns whom the composer offers after an @.
func (p *pane) mentionable() []composer.Person {
	if p.people != nil {
		return p.people
	}
	ws := p.view.ws
	me := ws.Me().Key
	for _, m := range namesakes(ws.Members(p.place.Channel)) {
		offer := composer.Person{Key: string(m.Key), Name: m.alias, Agent: m.Agent}
		switch {
		case m.Key == me:
			offer.Detail = lang.L("you")
		case m.Owner != "" && m.alias != m.Name:
			offer.Detail = say.Text("%s’s", ws.Person(m.Owner).Name)
		}
		p.people = append(p.people, offer)
	}
	return p.people
}

const keyScheme = "nostr:"

// withKeys spells each numbered name in text as its member's key, which is shown as the name again.
func withKeys(text string, members []workspace.Person) string {
	for _, m := range namesakes(members) {
		if m.alias != m.Name && len(event.FindMentions(text, []event.Name{{PubKey: m.Key, Name: m.alias}}).Named) > 0 {
			text = strings.ReplaceAll(text, "@"+m.alias, keyScheme+m.Key.Npub())
		}
	}
	return text
}

// withNames returns the text of m as a person would type it.
func withNames(m workspace.Message) string {
	text := event.Caption(m.Text, m.Files)
	for _, who := range m.Mentions {
		if npub := who.Key.Npub(); npub != "" {
			text = strings.ReplaceAll(text, keyScheme+npub, "@"+who.Name)
		}
	}
	return text
}
