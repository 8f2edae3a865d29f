package kind

// Kinds that are only for the key in their p tag.
const (
	GiftWrap      Kind = 1059
	AgentActivity Kind = 24200
	HiddenDMs     Kind = 30622
	AgentUsage    Kind = 44200
)

// Ephemeral kinds that a relay does not simply pass on.
const (
	Presence       Kind = 20001
	LeaveCommunity Kind = 28936
)

// Turns returns the kinds of the agent turn extension.
func Turns() []Kind {
	return []Kind{TurnProgress, TurnStatus, PermissionRequest, PermissionDecision, TurnCancel}
}
