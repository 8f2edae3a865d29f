package cache

import (
	"context"
	"database/sql"
	"strings"
	"time"

	"buzz/core/event"
)

// The values of the column unread.
const (
	unreadReply = iota - 1
	read
	unread
	unreadMention
)

// maxCount is where counting stops, so that a long absence costs no more than a short one.
const maxCount = 1000

// drift is how far from the truth a relay lets an event be dated.
const drift = 15 * time.Minute

// Counts are a channel's unread messages, and the mentions among them.
type Counts struct {
	Unread, Mentions int
	Last             int64 // the time of the newest row in its timeline, in microseconds
}

// Counts returns the counts of each of channels.
func (c *Cache) Counts(ctx context.Context, channels []event.ChannelID) (map[event.ChannelID]Counts, error) {
	const query = `
		SELECT value,
			(SELECT count(*) FROM (SELECT 1 FROM events WHERE channel = value AND unread > 0 LIMIT ?2)),
			(SELECT count(*) FROM (SELECT 1 FROM events WHERE channel = value AND unread > 0 AND unread = ?3 LIMIT ?2)),
			(SELECT coalesce(max(at), 0) FROM events WHERE channel = value AND listed > 0)
		FROM json_each(?1)`
	counts := map[event.ChannelID]Counts{}
	_, err := collect(ctx, c, query, []any{list(channels), maxCount, unreadMention}, func(rows *sql.Rows, id *event.ChannelID) error {
		var n Counts
		err := rows.Scan(id, &n.Unread, &n.Mentions, &n.Last)
		counts[*id] = n
		return err
	})
	return counts, err
}

// unreadIn returns the table and condition for p's unread messages, with the arguments of Place.where.
func (p Place) unreadIn() (table, condition string) {
	if p.Root == "" {
		return `events INDEXED BY events_unread`, `channel = ?1 AND unread > 0 AND listed = 1 AND ?2 = ''`
	}
	return `events INDEXED BY events_thread`, p.where() + ` AND unread != 0`
}

// FirstUnread returns the oldest unread message of a place, or "".
func (c *Cache) FirstUnread(ctx context.Context, p Place) (event.ID, error) {
	table, condition := p.unreadIn()
	return value[event.ID](ctx, c, `SELECT id FROM events WHERE n = (SELECT n FROM `+table+` WHERE `+condition+` ORDER BY at LIMIT 1)`, p.Channel, p.Root)
}

// BuriedMention returns the oldest unread mention that is in one of a channel's threads, or "".
func (c *Cache) BuriedMention(ctx context.Context, channel event.ChannelID) (event.ID, error) {
	return value[event.ID](ctx, c, `
		SELECT id FROM events INDEXED BY events_unread WHERE channel = ? AND unread > 0 AND unread = 2 AND listed = 0 ORDER BY at LIMIT 1`, channel)
}

// UnreadThreads returns the threads of a channel that have unread replies.
func (c *Cache) UnreadThreads(ctx context.Context, channel event.ChannelID) ([]event.ID, error) {
	return collect(ctx, c, `SELECT DISTINCT root FROM events WHERE root != '' AND +channel = ? AND unread != 0`, []any{channel}, scanValue[event.ID])
}

const threadContext = "thread:"

// Context returns the name of p in a read state (NIP-RS).
func (p Place) Context() string {
	if p.Root != "" {
		return threadContext + string(p.Root)
	}
	return string(p.Channel)
}

// MarkRead marks all that is in each of places as read. A message that comes
// later counts as unread even if it is dated a little earlier, or, in an
// encrypted conversation, however much earlier.
func (c *Cache) MarkRead(ctx context.Context, places ...Place) error {
	return c.Write(ctx, func(tx *sql.Tx) error {
		w := writer{ctx: ctx, tx: tx, prepared: map[string]*sql.Stmt{}}
		defer w.close()
		for _, p := range places {
			table, condition := p.unreadIn()
			w.exec(`UPDATE `+table+` SET unread = 0 WHERE `+condition, p.Channel, p.Root)
			var at int64
			if !w.row(`SELECT at FROM events WHERE `+p.where()+` AND ?2 = ?2 ORDER BY at DESC LIMIT 1`, []any{p.Channel, p.Root}, &at) {
				continue
			}
			at = min(at, time.Now().Add(drift).UnixMicro())
			floor := at - drift.Microseconds()
			if p.Channel.Sealed() {
				floor = 0
			}
			w.exec(`
				INSERT INTO marks SELECT ?1, ?2, max(?3, min(?2, since)) FROM community WHERE true
				ON CONFLICT DO UPDATE SET at = max(at, ?2), floor = max(floor, ?3)`, p.Context(), at, floor)
		}
		w.exec(`UPDATE community SET marked = marked + 1`)
		return w.err
	})
}

// weight is what the column unread holds for a message of someone else's that is unread.
const weight = `CASE WHEN concern = 2 THEN 2 WHEN listed = 1 THEN 1 ELSE -1 END`

// SetUnread makes the messages of a place unread from a time on, the member's
// own included. A time of 0 undoes that, as far as the place has been read.
func (c *Cache) SetUnread(ctx context.Context, p Place, from int64) error {
	if from == 0 {
		table, condition := p.unreadIn()
		return c.exec(ctx, `UPDATE `+table+` SET unread = 0 WHERE `+condition+` AND at <= (SELECT at FROM marks WHERE context = ?3)`, p.Channel, p.Root, p.Context())
	}
	return c.exec(ctx, `UPDATE events SET unread = `+weight+` WHERE `+p.where()+` AND listed < 2 AND at >= ?3 AND (concern != 1 OR at = ?3)`, p.Channel, p.Root, from)
}

// Hear takes in how far another device has read, in Unix time by context, and
// returns the channels whose counts may have changed.
func (c *Cache) Hear(ctx context.Context, tx *sql.Tx, marks map[string]int64) (changed []event.ChannelID, err error) {
	w := writer{ctx: ctx, tx: tx, prepared: map[string]*sql.Stmt{}}
	defer w.close()
	for name, second := range marks {
		at, known := second*1e6+999_999, int64(0)
		first := !w.row(`SELECT at FROM marks WHERE context = ?`, []any{name}, &known)
		if !first && known/1e6 >= second {
			continue
		}
		p := Place{Channel: event.ChannelID(name)}
		if root, ok := strings.CutPrefix(name, threadContext); ok {
			p = Place{Root: event.ID(root)}
			w.row(`SELECT channel FROM events WHERE root = ? AND root != '' LIMIT 1`, []any{root}, &p.Channel)
		}
		w.exec(`REPLACE INTO marks VALUES (?1, ?2, ?2)`, name, at)
		table, condition := p.unreadIn()
		w.exec(`UPDATE `+table+` SET unread = 0 WHERE `+condition+` AND at <= ?3`, p.Channel, p.Root, at)
		if first { // what was said before this cache began had been taken for read
			const missed = ` AND at > ?3 AND at <= (SELECT since FROM community)`
			w.exec(`UPDATE events SET unread = `+weight+` WHERE `+p.where()+` AND listed < 2 AND concern != 1`+missed, p.Channel, p.Root, at)
			w.exec(`
				UPDATE events INDEXED BY events_concern SET unread = 2 WHERE concern > 0 AND concern = 2 AND channel = ?1 AND ?2 = '' AND root != ''
				AND NOT EXISTS (SELECT 1 FROM marks WHERE context = 'thread:' || root)`+missed, p.Channel, p.Root, at)
		}
		changed = append(changed, p.Channel)
	}
	return changed, w.err
}

// ExpectLate has encrypted messages count as unread whatever their date, once the
// history of a stream that brings them is complete. One written offline keeps its date.
func (c *Cache) ExpectLate(ctx context.Context, tx *sql.Tx, stream event.ChannelID) error {
	_, err := tx.ExecContext(ctx, `
		UPDATE marks SET floor = min(floor, (SELECT since FROM community))
		WHERE context GLOB 'sealed-*' AND (SELECT complete FROM streams WHERE channel = ?)`, stream)
	return err
}

// Unshared returns the latest marks, in Unix time by context, if the relay
// lacks some that this device made. Give version to Shared once it has them.
func (c *Cache) Unshared(ctx context.Context, limit int) (marks map[string]int64, version int64, err error) {
	if version, err = value[int64](ctx, c, `SELECT marked FROM community WHERE marked != shared`); err != nil || version == 0 {
		return nil, 0, err
	}
	marks = map[string]int64{}
	const query = `SELECT context, at / 1000000 FROM marks ORDER BY context LIKE 'thread:%', at DESC LIMIT ?`
	_, err = collect(ctx, c, query, []any{limit}, func(rows *sql.Rows, name *string) error {
		var second int64
		err := rows.Scan(name, &second)
		marks[*name] = second
		return err
	})
	return marks, version, err
}

// Shared records that the relay has what Unshared returned.
func (c *Cache) Shared(ctx context.Context, version int64) error {
	return c.exec(ctx, `UPDATE community SET shared = ?`, version)
}
