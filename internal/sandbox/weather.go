package sandbox

import "slices"

// Fate is what becomes of a webhook on its way.
type Fate int

// The fates.
const (
	Delivered  Fate = iota
	Dropped         // never arrives, and is logged as failed
	Lost            // never arrives, and is never logged
	Duplicated      // arrives twice
	Held            // waits for [Sandbox.Release]
)

// SetWeather has decide choose the fate of each webhook from now on, resent ones
// included; nil delivers them all. It is called for one at a time, and must not
// call the sandbox.
func (s *Sandbox) SetWeather(decide func(Delivery) Fate) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.hook.weather = decide
}

// DropWebhooks starts or stops weather in which every webhook is [Dropped].
func (s *Sandbox) DropWebhooks(drop bool) {
	if drop {
		s.SetWeather(func(Delivery) Fate { return Dropped })
	} else {
		s.SetWeather(nil)
	}
}

// Release sends the webhooks that were [Held], newest first.
func (s *Sandbox) Release() {
	s.mu.Lock()
	held := s.hook.held
	s.hook.held = nil
	s.mu.Unlock()
	for _, d := range slices.Backward(held) {
		s.attempt(d)
	}
}

// send takes a webhook through the weather, and returns it as the last attempt
// left it. It takes the lock.
func (s *Sandbox) send(d Delivery) Delivery {
	s.mu.Lock()
	fate := Delivered
	if s.hook.weather != nil {
		fate = s.hook.weather(d)
	}
	if fate == Held {
		s.hook.held = append(s.hook.held, d)
	}
	s.mu.Unlock()

	d.Status, d.Err = 0, errDropped
	switch fate {
	case Delivered:
		return s.attempt(d)
	case Duplicated:
		return s.attempt(s.attempt(d))
	case Dropped:
		return s.logAttempt(d)
	default:
		return d
	}
}
