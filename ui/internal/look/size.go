package look

// Text sizes, and the line heights that go with them.
const (
	SizeTiny    float32 = 10 // tags such as AGENT
	SizeSmall   float32 = 12 // times, captions and field labels
	SizeCode    float32 = 12.5
	SizeText    float32 = 14
	SizeTitle   float32 = 16 // headers of panes, cards and dialogs
	SizeHeading float32 = 26

	LineHeight float32 = 20 // of SizeText
)

// LineHeightOf returns the distance between two lines of text of a size.
func LineHeightOf(size float32) float32 { return float32(int(size)) + LineHeight - SizeText }

// Measures of the window and its parts.
const (
	RailWidth    float32 = 60
	SidebarWidth float32 = 240
	ThreadWidth  float32 = 380
	HeaderHeight float32 = 52
	// NarrowWindow is the width below which a thread replaces the timeline.
	NarrowWindow float32 = 1000

	ControlHeight float32 = 36
	IconSize      float32 = 16
	AvatarSize    float32 = 36

	RadiusControl float32 = 7
	RadiusCard    float32 = 10
)
