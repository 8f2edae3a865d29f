package event

import (
	"encoding/json"
	"fmt"
	"strings"

	"buzz/core/kind"
)

// MaxDMPeople is the size of the largest DM.
const MaxDMPeople = 9

// OpenDM builds the request for the DM between the signer and others. The relay
// makes it if need be, and shows it again if the signer had hidden it.
func OpenDM(others ...PubKey) *Event { return newOrdered(kind.OpenDM, "", personTags(others)...) }

// ExtendDM builds the request for the DM between those in channel and others.
// That is another channel, without this one's history.
func ExtendDM(channel ChannelID, others ...PubKey) *Event {
	return newOrdered(kind.ExtendDM, "", append(personTags(others), channelTag(channel))...)
}

// ReadDMRequest returns whom a kind.OpenDM or kind.ExtendDM request names.
func ReadDMRequest(e *Event) ([]PubKey, error) {
	people := values[PubKey](e.Tags, "p")
	for _, p := range people {
		if !p.Valid() {
			return nil, invalid("missing or malformed p tag")
		}
	}
	if len(people) == 0 || len(people) >= MaxDMPeople {
		return nil, invalid(fmt.Sprintf("a DM needs 1 to %d other participants", MaxDMPeople-1))
	}
	return people, nil
}

// HideDM builds the request to take a DM off the signer's list.
func HideDM(channel ChannelID) *Event { return newOrdered(kind.HideDM, "", channelTag(channel)) }

// HiddenDMs builds the relay's list of the DMs that viewer has hidden.
func HiddenDMs(viewer PubKey, channels []ChannelID) *Event {
	tags := Tags{{"d", string(viewer)}, personTag(viewer)}
	for _, c := range channels {
		tags = append(tags, channelTag(c))
	}
	return New(kind.HiddenDMs, "", tags...)
}

// ReadHiddenDMs reads a kind.HiddenDMs list.
func ReadHiddenDMs(e *Event) []ChannelID { return values[ChannelID](e.Tags, "h") }

const answerPrefix = "response:"

// A DMAnswer is what a relay says with its OK to OpenDM or ExtendDM.
type DMAnswer struct {
	Channel ChannelID `json:"channel_id"`
	Created bool      `json:"created"`
}

func (a DMAnswer) String() string { return answerPrefix + encode(a) }

// ParseDMAnswer reads the form that String writes.
func ParseDMAnswer(s string) (DMAnswer, error) {
	var a DMAnswer
	if json.Unmarshal([]byte(strings.TrimPrefix(s, answerPrefix)), &a) != nil || !a.Channel.Valid() {
		return DMAnswer{}, invalid("the relay's answer names no DM")
	}
	return a, nil
}
