package ui

import (
	"image"
	"image/color"
	"image/draw"
	"testing"

	"fyne.io/fyne/v2"

	"buzz/core/event"
	"buzz/core/kind"
	"buzz/core/workspace"
	"buzz/relayd/relaytest"
	"buzz/ui/internal/uitest"
)

// A day is Ana's window on an ordinary day at Orchard.
type day struct {
	*uitest.Window
	orchard
	t             *testing.T
	cleo          *relaytest.Member
	launch, ideas event.ChannelID
}

// show waits for some words, and takes a picture.
func (d day) show(name string, says ...string) {
	d.t.Helper()
	d.See(says...)
	shoot(d.t, d.Window, name)
}

func (d day) post(m *relaytest.Member, message event.Message) *event.Event {
	return m.Publish(must(message.Event())(d.t))
}

func shootDay(t *testing.T) {
	d := day{orchard: newOrchard(t), t: t}
	d.cleo = d.Join("Cleo")
	for _, c := range []event.Channel{
		{ID: event.NewChannelID(), Name: "launch", About: "The spring launch, on 14 April"},
		{ID: event.NewChannelID(), Name: "ideas", About: "Suggest it, vote on it", Type: event.Forum},
	} {
		d.ana.Publish(c.Create())
		d.ana.Add(c.ID, d.ben, d.cleo)
		d.launch, d.ideas = d.ideas, c.ID
	}
	d.Window, _ = newComputer(t).signIn(d.ana, &Hosting{}).launch("")
	d.See("Message #general", "Online · hosting")
	d.emptyStates()
	d.reading()
	d.canvas()
	d.forumAndDirect()
	d.homeAndSearch()
	d.settings()
	d.trouble()
}

func (d day) emptyStates() {
	d.Shortcut(shifted, keyHome)
	d.show("home-empty", "Nothing needs you")
	d.Click("ideas")
	d.show("forum-empty", "Title of a new post", "This is the start of #ideas")
	d.Click("launch")
	d.Shortcut(shifted, keyCanvas)
	d.show("canvas-empty", "Start writing")
	d.Click("Close canvas")
	d.Click("Pinned messages")
	d.show("pins-empty", "Nothing is pinned")
	d.Click("Close pins")
}

func barChart() image.Image {
	chart := image.NewRGBA(image.Rect(0, 0, 520, 170))
	draw.Draw(chart, chart.Rect, image.NewUniform(color.RGBA{0xf4, 0xf1, 0xea, 0xff}), image.Point{}, draw.Src)
	for i, height := range []int{30, 42, 38, 64, 80, 76, 110, 132} {
		draw.Draw(chart, image.Rect(28+i*60, 150-height, 68+i*60, 150), image.NewUniform(color.RGBA{0x2f, 0x7d, 0x5b, 0xff}), image.Point{}, draw.Src)
	}
	return chart
}

func (d day) reading() {
	d.ben.Say(d.launch, "Where we stand:\n\n| Part | Owner | State |\n|---|---|---|\n| Pricing page | Cleo | Done ✅ |\n| Checkout | Ben | In review |\n\n> Nothing ships on a Friday.")
	chart := d.post(d.cleo, event.Message{Channel: d.launch, Text: "Sign-ups since the teaser 🫶 Tokyo says 楽しみです, and Haifa בהצלחה!",
		Files: []event.File{share(d.t, d.cleo, "sign-ups.png", encode(d.t, barChart()))}})
	d.ben.Publish(event.React(d.launch, chart.ID, "🎉"))
	d.ben.Reply(chart, "That is twice last year's.")
	d.post(d.ben, event.Message{Channel: d.launch, Text: "The price change, for #general to check:\n\n```diff\n-price: 12\n+price: 9\n```",
		Files: []event.File{share(d.t, d.ben, "press-release.txt", []byte("Orchard launches on 14 April."))}})
	d.See("press-release.txt", "1 reply")
	d.Hover("The price change, for")
	d.Wait("the picture", func() bool { return d.Pictures() > 0 })
	d.show("reading")
	d.Menu("The price change, for", "")
	d.show("message-menu", "Remind me…")
	d.Click("React…")
	d.show("emoji", "Search for an emoji")
	d.Press(fyne.KeyEscape)
	d.Click("Options")
	d.show("channel-menu", "Mute")
	d.Click("Star")
	d.See("Starred")
	d.Menu("The price change, for", "Save for later")
	d.Click("Mention someone")
	d.show("completion", "Cleo")
	d.Type("Cl\ncan you send it to the press?")
}

func (d day) canvas() {
	const plan = "# Launch plan\n\n## This week\n\n- [x] Pricing page\n- [ ] Checkout review\n- [ ] Press release\n\n## Decided\n\nThe price is **€9** a month."
	first := d.cleo.Publish(event.Canvas{Channel: d.launch, Text: "# Launch plan\n\n## This week\n\n- [ ] Pricing page\n- [ ] Checkout review"}.Event(nil))
	d.ben.Publish(event.Canvas{Channel: d.launch, Text: plan}.Event(first))
	d.Shortcut(shifted, keyCanvas)
	d.show("canvas", "Edited by Ben", "a month")
	d.Click("History")
	d.show("canvas-history", "(current)", "Decided")
	d.Click("Back")
	d.Click("Edit")
	d.show("canvas-edit", "Preview")
	d.Click("Discard")
	d.Click("Close canvas")
}

func (d day) forumAndDirect() {
	post := d.post(d.ben, event.Message{Kind: kind.ForumPost, Channel: d.ideas, Text: "## A plan for schools\n\nThree teachers asked this month. Could it be free?", Topics: []string{"pricing"}})
	answer := d.post(d.ana, event.Message{Kind: kind.Comment, Channel: d.ideas, Text: "Yes, from September.", Thread: event.InThread(post.ID)})
	d.ben.Publish(event.ThreadMark{Channel: d.ideas, Root: post.ID, Answer: &answer.ID}.Event())
	d.cleo.Publish(event.CastVote(d.ideas, post.ID, true))
	d.post(d.cleo, event.Message{Kind: kind.ForumPost, Channel: d.ideas, Text: "## Gift cards\n\nIn time for December, if we start now.", Topics: []string{"pricing", "shop"}})
	d.Click("ideas")
	d.See("Gift cards", "ANSWERED")
	d.Click("1 reply")
	d.show("forum", "from September")

	d.Shortcut(shifted, keyNewMessage)
	d.Type("ben\n")
	d.Click("Encrypted")
	d.show("new-message")
	d.Click("Start")
	d.See("End-to-end encrypted")
	d.Type("Cleo's five years are on Thursday. Cake?\n")
	ben := elsewhere(d.t, d.Window, d.ben)
	d.Wait("Ben to answer", func() bool {
		for _, c := range ben.Channels() {
			if c.ID.Sealed() {
				return must(ben.Send(d.t.Context(), workspace.Place{Channel: c.ID}, "Lemon. I'll order it 🍋"))(d.t).ID != ""
			}
		}
		return false
	})
	d.show("direct", "I'll order it")
	d.Click("Back up")
	d.show("backup", "Choose a password")
	d.Click("Not now")
}

func (d day) homeAndSearch() {
	d.cleo.Say(d.launch, "@Ana is the price final? The printer needs it by four.", d.ana)
	d.Shortcut(shifted, keyHome)
	d.Click("Mentions")
	d.show("home", "The printer needs it")
	d.Click("Drafts")
	d.show("home-drafts", "to the press?")
	d.Shortcut(command, fyne.KeyK)
	d.Type("l")
	d.show("jump", "launch")
	d.Paste("pric")
	d.Type("\n")
	d.show("search", "printer", "Canvas of")
	d.Paste("from:Cleo has:file invoice")
	d.show("search-empty", "Nothing was found")
	d.Paste("before:soon")
	d.show("search-error", "is not a day")
}

func (d day) settings() {
	dev := d.Join("Dev")
	d.ana.Add(d.general, dev, d.cleo)
	dev.Say(d.general, "Double your money with my new coin")
	cleo := elsewhere(d.t, d.Window, d.cleo)
	d.Wait("Cleo to report it", func() bool {
		for _, m := range must(cleo.Messages(d.t.Context(), workspace.Range{Place: workspace.Place{Channel: d.general}, Before: 1}))(d.t).Messages {
			return cleo.Report(d.t.Context(), m, "spam", "I think his account was taken over.") == nil
		}
		return false
	})
	must(d.ana.Client.CreateInvite(d.t.Context(), 0, 5))(d.t)
	d.Click("general")
	d.Shortcut(command, fyne.KeyComma)
	d.show("settings-profile", "Your name")
	for _, page := range [][3]string{
		{"Notifications", "notifications", "Quiet hours"}, {"Appearance", "appearance", "Zoom"}, {"Account", "account", "Devices"}, {"Shortcuts", "shortcuts", "Next channel"},
		{"Members", "members", "Manage"}, {"Invites", "invites", "Revoke"}, {"Moderation", "moderation", "Reported by Cleo"},
	} {
		d.Click(page[0])
		d.See(page[2])
		d.Gone("Loading…")
		d.show("settings-" + page[1])
	}
	d.Click("Account")
	d.Click("Add another device…")
	d.Click("Make the link")
	d.show("device", "Copy the link")
	d.Click("Done")
}

func (d day) trouble() {
	d.Stop()
	d.See("computer is offline")
	d.Shortcut(command, fyne.KeyComma)
	d.Click("Moderation")
	d.Gone("Loading…")
	d.show("settings-offline", "Retry")
	d.Press(fyne.KeyEscape)
	d.Click("launch")
	d.Shortcut(shifted, keyCanvas)
	d.Click("Edit")
	d.Type("\n")
	d.Click("Save")
	d.show("canvas-offline", "can't be reached")
}
