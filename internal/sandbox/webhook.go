package sandbox

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/google/uuid"
)

const (
	deliveryTimeout = 10 * time.Second
	maxPayloadBytes = 25 << 20
)

var errDropped = errors.New("dropped")

// Delivery is one attempt to send a webhook.
type Delivery struct {
	GUID    string
	Event   string
	Action  string
	Payload []byte
	Status  int   // the receiver's answer
	Err     error // why there was none
}

// hook is the App's webhook.
type hook struct {
	url      string
	dropping bool
	outbox   []Delivery // caused by the change that holds the lock
	log      []Delivery
}

func (h *hook) take() []Delivery {
	deliveries := h.outbox
	h.outbox = nil
	return deliveries
}

// SetWebhookURL says where webhooks go from now on. Until it is called they are
// dropped.
func (s *Sandbox) SetWebhookURL(url string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.hook.url = url
}

// DropWebhooks starts or stops losing webhooks. They are still logged.
func (s *Sandbox) DropWebhooks(drop bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.hook.dropping = drop
}

// Deliveries returns every finished attempt. A failed one is never retried.
func (s *Sandbox) Deliveries() []Delivery {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.hook.log)
}

// Redeliver sends a webhook again, under the same GUID, and returns the new
// attempt.
func (s *Sandbox) Redeliver(d Delivery) Delivery {
	s.mu.Lock()
	url, dropping := s.hook.url, s.hook.dropping
	s.mu.Unlock()

	d.Status, d.Err = 0, errDropped
	if url != "" && !dropping && len(d.Payload) <= maxPayloadBytes {
		d.Status, d.Err = s.post(url, d)
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	s.hook.log = append(s.hook.log, d)
	return d
}

// deliver is called without the lock.
func (s *Sandbox) deliver(deliveries []Delivery) {
	for _, d := range deliveries {
		s.Redeliver(d)
	}
}

func (s *Sandbox) enqueue(name string, payload event) {
	s.hook.outbox = append(s.hook.outbox, Delivery{
		GUID: uuid.NewString(), Event: name, Action: payload.Action, Payload: encode(payload),
	})
}

// post needs no lock.
func (s *Sandbox) post(url string, d Delivery) (status int, err error) {
	request, err := http.NewRequestWithContext(s.lifetime, http.MethodPost, url, bytes.NewReader(d.Payload))
	if err != nil {
		return 0, fmt.Errorf("webhook URL: %w", err)
	}
	signature := hmac.New(sha256.New, []byte(s.secret))
	signature.Write(d.Payload)
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "GitHub-Hookshot/sandbox")
	request.Header.Set("X-GitHub-Event", d.Event)
	request.Header.Set("X-GitHub-Delivery", d.GUID)
	request.Header.Set("X-GitHub-Hook-Installation-Target-Type", "integration")
	request.Header.Set("X-GitHub-Hook-Installation-Target-ID", strconv.FormatInt(appID, 10))
	request.Header.Set("X-Hub-Signature-256", "sha256="+hex.EncodeToString(signature.Sum(nil)))
	response, err := s.client.Do(request)
	if err != nil {
		return 0, err
	}
	return response.StatusCode, response.Body.Close()
}

func newHookClient() *http.Client {
	return &http.Client{
		Timeout: deliveryTimeout,
		// A kept connection would fail the first delivery after a restart.
		Transport:     &http.Transport{DisableKeepAlives: true},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}
