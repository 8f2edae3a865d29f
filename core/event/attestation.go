package event

import (
	"crypto/sha256"
	"encoding/json"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const attestationTag = "auth"

// An Attestation is an owner's signed word that an agent acts for them (NIP-OA).
type Attestation struct {
	Owner      PubKey
	Conditions string // empty, or clauses joined by &
	Sig        string
}

// AttestationHash returns the digest that an owner signs.
func AttestationHash(agent PubKey, conditions string) [sha256.Size]byte {
	return sha256.Sum256([]byte("nostr:agent-auth:" + string(agent) + ":" + conditions))
}

// Attestation returns the attestation that e carries, unverified, or nil.
func (e *Event) Attestation() (*Attestation, error) {
	switch tags := slices.Collect(e.Tags.Named(attestationTag)); len(tags) {
	case 0:
		return nil, nil
	case 1:
		return readAttestation(tags[0])
	default:
		return nil, invalid("more than one auth tag")
	}
}

// ParseAttestation reads an attestation, unverified, from a header or a
// variable. It accepts the JSON form with its quotes lost to a shell.
func ParseAttestation(s string) (*Attestation, error) {
	var tag Tag
	if json.Unmarshal([]byte(s), &tag) != nil {
		tag = strings.Split(strings.Trim(strings.TrimSpace(s), "[]"), ",")
		for i := range tag {
			tag[i] = strings.TrimSpace(tag[i])
		}
	}
	return readAttestation(tag)
}

func readAttestation(t Tag) (*Attestation, error) {
	if len(t) != 4 || t[0] != attestationTag {
		return nil, invalid(`an auth tag is ["auth",owner,conditions,signature]`)
	}
	return &Attestation{Owner: PubKey(t[1]), Conditions: t[2], Sig: t[3]}, nil
}

func (a Attestation) tag() Tag { return Tag{attestationTag, string(a.Owner), a.Conditions, a.Sig} }

// String returns the form that ParseAttestation reads.
func (a Attestation) String() string { return encode(a.tag()) }

// Attach makes a the one attestation of the unsigned event e.
func (a Attestation) Attach(e *Event) { e.Tags = append(e.Tags.without(attestationTag), a.tag()) }

// Verify checks that a is well formed and that its owner signed it for agent.
func (a Attestation) Verify(agent PubKey) error {
	if a.Owner == agent {
		return invalid("an agent cannot be its own owner")
	}
	if _, ok := a.clauses(); !ok {
		return invalid("malformed conditions in auth tag")
	}
	if !signedBy(a.Owner, AttestationHash(agent, a.Conditions), a.Sig) {
		return invalid("the auth tag was not signed by its owner for this key")
	}
	return nil
}

// Covers reports whether e meets all of a's conditions.
func (a Attestation) Covers(e *Event) bool {
	clauses, _ := a.clauses()
	return a.HoldsAt(e.CreatedAt) && !slices.ContainsFunc(clauses, func(c clause) bool {
		return c.test == "kind=" && c.value != int64(e.Kind)
	})
}

// HoldsAt reports whether a Unix time meets a's conditions on time. A login
// is held to these only.
func (a Attestation) HoldsAt(unix int64) bool {
	clauses, ok := a.clauses()
	return ok && !slices.ContainsFunc(clauses, func(c clause) bool {
		return c.test == "created_at<" && unix >= c.value || c.test == "created_at>" && unix <= c.value
	})
}

type clause struct {
	test  string
	value int64
}

var clausePattern = regexp.MustCompile(`^(kind=|created_at[<>])(0|[1-9][0-9]{0,9})$`)

func (a Attestation) clauses() (clauses []clause, ok bool) {
	if a.Conditions == "" {
		return nil, true
	}
	for text := range strings.SplitSeq(a.Conditions, "&") {
		m := clausePattern.FindStringSubmatch(text)
		if m == nil {
			return nil, false
		}
		value, _ := strconv.ParseInt(m[2], 10, 64)
		if value > math.MaxUint32 || m[1] == "kind=" && value > math.MaxUint16 {
			return nil, false
		}
		clauses = append(clauses, clause{m[1], value})
	}
	return clauses, true
}
