package conversation

import (
	"context"
	"net/url"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/lang"

	"buzz/core/event"
	"buzz/core/workspace"
	"buzz/ui/internal/widgets"
)

func (p *pane) send(text string) {
	v, place := p.view, p.place
	p.dismiss()
	p.firstUnread, p.marked = "", ""
	p.showLatest()
	var sent workspace.Sent
	v.write(func(ctx context.Context) (err error) {
		sent, err = v.ws.Send(ctx, place, withKeys(text, v.ws.Members(place.Channel)))
		return err
	}, func(err error) {
		switch {
		case err != nil && place == p.place:
			p.composer.Refuse(text, widgets.Explain(err))
		case err != nil:
			v.keepDraft(place, strings.TrimSuffix(text+"\n"+v.drafts.texts[place], "\n"))
			v.front().tell(widgets.Failure, say("Your message was not sent, and is kept as a draft. %s", widgets.Explain(err)), "", nil)
		case place == p.place:
			p.followUp(sent)
		}
	})
}

// followUp opens the thread in which an agent will answer, and points out who did not get the message.
func (p *pane) followUp(sent workspace.Sent) {
	v := p.view
	if p.place.Root == "" && slices.ContainsFunc(sent.Mentioned, func(who workspace.Person) bool { return who.Agent }) {
		v.openThread(workspace.Place{Channel: p.place.Channel, Root: sent.ID}, "", false)
	}
	if p.content.Hidden {
		p = v.front()
	}
	p.offerToAdd(sent.Absent)
}

func (p *pane) offerToAdd(absent []workspace.Person) {
	if len(absent) == 0 {
		return
	}
	v, channel := p.view, p.place.Channel
	names := listWords(absent)
	text := say("%s is not in this channel, and was not told of your message.", names)
	if len(absent) > 1 {
		text = say("%s are not in this channel, and were not told of your message.", names)
	}
	p.tell(widgets.Info, text, lang.L("Add to channel"), func() {
		v.runner.Go(func(ctx context.Context) error {
			for _, who := range absent {
				if err := v.ws.AddMember(ctx, channel, who.Key); err != nil {
					return err
				}
			}
			return nil
		}, func(err error) {
			if p.report(err); err == nil && channel == p.place.Channel {
				p.tell(widgets.Success, say("Added %s. Mention them again to reach them.", names), "", nil)
			}
		})
	})
}

func (p *pane) react(channel event.ChannelID, message event.ID, emoji string) {
	if !p.joined() {
		p.tell(widgets.Info, lang.L("Join this channel to react."), "", nil)
		return
	}
	p.view.write(func(ctx context.Context) error { return p.view.ws.React(ctx, channel, message, emoji) }, p.report)
}

func (p *pane) retry(m workspace.Message) {
	p.view.write(func(ctx context.Context) error { return p.view.ws.Retry(ctx, m.Channel, m.ID) }, p.report)
}

func (p *pane) discard(m workspace.Message) {
	p.view.write(func(ctx context.Context) error { return p.view.ws.Discard(ctx, m.Channel, m.ID) }, p.report)
}

func (p *pane) stop(t turn) {
	v := p.view
	show := func(stopping bool) {
		v.stopping[t.key()] = stopping
		v.channel.render()
		v.thread.render()
	}
	show(true)
	v.write(func(ctx context.Context) error { return v.ws.Stop(ctx, t.Turn) }, func(err error) {
		if p.report(err); err != nil {
			show(false)
		}
	})
}

func (p *pane) decide(r request, allow bool) {
	p.view.write(func(ctx context.Context) error { return p.view.ws.Decide(ctx, r.Permission, allow) }, p.report)
}

func (p *pane) join() {
	v, id := p.view, p.place.Channel
	p.joinButton.Disable()
	v.runner.Go(func(ctx context.Context) error { return v.ws.Join(ctx, id) }, func(err error) {
		p.joinButton.Enable()
		if id != p.place.Channel {
			return
		}
		if err != nil {
			p.complain(err, p.join)
			return
		}
		p.dismiss()
		p.updateEntrance()
		p.focus()
	})
}

func (p *pane) followLink(address string) {
	if link, err := event.ParseLink(address); err == nil {
		p.view.OpenLink(link)
		return
	}
	u, err := url.Parse(address)
	switch {
	case err != nil:
		p.report(err)
	case u.Scheme == "buzz":
		p.tell(widgets.Failure, lang.L("That link does not lead to a message. Ask its sender for a new one."), "", nil)
	default:
		p.report(fyne.CurrentApp().OpenURL(u))
	}
}
