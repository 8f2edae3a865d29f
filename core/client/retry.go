package client

import (
	"context"
	"errors"
	"math/rand/v2"
	"time"

	"buzz/core/fault"
)

// maxRetryWait is the longest that one request waits for rate limits to pass.
const maxRetryWait = 30 * time.Second

// retryJitter bounds the random pause before each attempt after the first.
var retryJitter = []time.Duration{500 * time.Millisecond, 1500 * time.Millisecond}

// retry makes up to three attempts, for as long as try says that another could
// help. Waiting out a rate limit is not one of the three.
func retry(ctx context.Context, try func() (again bool, err error)) error {
	var unconfirmed error
	for failures, waited := 0, time.Duration(0); ; {
		again, err := try()
		if errors.Is(err, fault.ErrUnconfirmed) {
			unconfirmed = err
		}
		if err == nil || !again || !Retryable(err) {
			return err
		}
		wait := RetryAfter(err)
		if waited += wait; wait == 0 {
			failures++
		}
		if failures > len(retryJitter) || waited > maxRetryWait || pause(ctx, wait+rand.N(retryJitter[max(failures-1, 0)])) != nil {
			if unconfirmed != nil { // a later failure does not undo an attempt that may have landed
				return unconfirmed
			}
			return err
		}
	}
}

// pause waits for d, or returns ctx's error.
func pause(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
