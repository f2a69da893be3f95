package decision

import "time"

// A Cause says why there is no decision.
type Cause string

// The causes that a provider may give.
const (
	CredentialsUnavailable Cause = "credentials-unavailable"
	Authentication         Cause = "authentication"
	RateLimited            Cause = "rate-limited"
	Transport              Cause = "transport"
	UnsupportedInput       Cause = "unsupported-input"
	InvalidResponse        Cause = "invalid-response"
	Loading                Cause = "loading" // a local model is not ready yet
)

// The causes that Guard adds.
const (
	Overloaded  Cause = "overloaded"
	CircuitOpen Cause = "circuit-open"
	Deadline    Cause = "deadline"
	Panic       Cause = "panic"
)

// Unavailable is the error for a well-formed request that got no answer. It
// never means "no".
type Unavailable struct {
	Cause Cause
	// Detail tells the owner more, and the fix if there is one. It is safe to log.
	Detail string
	// RetryAfter is how long the provider asked to be left alone.
	RetryAfter time.Duration
}

func (u *Unavailable) Error() string {
	if u.Detail == "" {
		return "no decision: " + string(u.Cause)
	}
	return "no decision: " + string(u.Cause) + ": " + u.Detail
}
