// Package provider talks to language models. It hides each provider's wire
// format behind one conversation shape, and turns each way that a provider
// can fail into a sentence for a person.
package provider

// Request asks a model for its next message.
type Request struct {
	System   string
	Messages []Message
	Tools    []Tool
}

// Role says who wrote a Message.
type Role int

// The roles of a conversation.
const (
	User Role = iota
	Assistant
)

// Message is one step of a conversation. A User message holds either Text or
// the Results of all the Calls in the message before it.
type Message struct {
	Role    Role
	Text    string
	Calls   []Call
	Results []Result

	thoughts []thought
}

// A thought is a signed block of thinking, which Anthropic wants back
// unchanged with the results of the calls that it led to.
type thought struct {
	text, signature string
	redacted        string
}

// Size returns roughly how many bytes m adds to a request.
func (m Message) Size() int {
	n := len(m.Text)
	for _, c := range m.Calls {
		n += len(c.Name) + len(c.Args)
	}
	for _, r := range m.Results {
		n += len(r.Text)
	}
	for _, t := range m.thoughts {
		n += len(t.text) + len(t.signature) + len(t.redacted)
	}
	return n
}

// Tool describes a tool to the model.
type Tool struct {
	Name        string
	Description string
	Schema      map[string]any // JSON Schema of the arguments
}

// Call is the model's use of a tool. In a Reply, Args is whatever the model
// wrote. In a Request, it must be a JSON object.
type Call struct {
	ID   string
	Name string
	Args string
}

// Result answers a Call.
type Result struct {
	CallID  string
	Text    string
	IsError bool
}

// Stop says why the model stopped writing.
type Stop int

// The reasons to stop.
const (
	Finished  Stop = iota
	Truncated      // by the output limit
	Refused
)

// Usage counts tokens. The four counts do not overlap.
type Usage struct {
	Input, Output         int64
	CacheRead, CacheWrite int64
}

// Add adds other's counts to u.
func (u *Usage) Add(other Usage) {
	u.Input += other.Input
	u.Output += other.Output
	u.CacheRead += other.CacheRead
	u.CacheWrite += other.CacheWrite
}

// Reply is the model's next message. Its text holds no thinking.
type Reply struct {
	Message Message
	Stop    Stop
	Usage   Usage
	// WithoutTools reports that the model rejected the request's tools and
	// answered without them.
	WithoutTools bool
}

// Delta is a piece of a reply, delivered as the model writes it.
type Delta struct {
	Text     string
	Thinking bool
}
