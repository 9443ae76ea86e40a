package sandbox

import (
	"slices"
	"strings"
)

// Role is a person's standing in a repository.
type Role string

// The roles, from least to most.
const (
	NoRole     Role = ""
	Reader     Role = "read"
	Triager    Role = "triage"
	Writer     Role = "write"
	Maintainer Role = "maintain"
	Admin      Role = "admin"
)

var roles = []Role{NoRole, Reader, Triager, Writer, Maintainer, Admin}

// AddMember makes a person a member of the organisation, with a role in all its
// repositories: GitHub's base permission, which can be [NoRole].
func (a *Account) AddMember(login string, base Role) {
	a.sandbox.mu.Lock()
	defer a.sandbox.mu.Unlock()
	a.members[strings.ToLower(login)] = base
}

// RemoveMember takes a person out of the organisation, its teams and its repositories.
func (a *Account) RemoveMember(login string) {
	a.sandbox.mu.Lock()
	defer a.sandbox.mu.Unlock()
	login = strings.ToLower(login)
	delete(a.members, login)
	for m := range a.teams {
		if m.login == login {
			delete(a.teams, m)
		}
	}
	for _, r := range a.repositories {
		delete(r.collaborators, login)
	}
}

// AddCollaborator gives a person a role, in place of any other; [NoRole] takes it
// away. One who is no member of the organisation is an outside collaborator.
func (r *Repository) AddCollaborator(login string, role Role) {
	r.sandbox.mu.Lock()
	defer r.sandbox.mu.Unlock()
	r.collaborators[strings.ToLower(login)] = role
}

// role is the most that a person has been given. Being public gives nobody one.
func (r *Repository) role(login string) Role {
	if strings.EqualFold(r.owner.login, login) {
		return Admin
	}
	login = strings.ToLower(login)
	return roles[max(slices.Index(roles, r.collaborators[login]), slices.Index(roles, r.owner.members[login]))]
}

type membership struct{ team, login string }

func membershipOf(team, login string) membership {
	return membership{strings.ToLower(team), strings.ToLower(login)}
}

// AddTeamMember puts a person in a team, which gives them no role.
func (a *Account) AddTeamMember(team, login string) { a.setMembership(team, login, "active") }

// InviteTeamMember makes a membership that is still pending.
func (a *Account) InviteTeamMember(team, login string) { a.setMembership(team, login, "pending") }

func (a *Account) setMembership(team, login, state string) {
	a.sandbox.mu.Lock()
	defer a.sandbox.mu.Unlock()
	a.teams[membershipOf(team, login)] = state
}
