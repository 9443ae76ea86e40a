package store

import (
	"context"

	"github.com/contractbot/contractbot/internal/checks"
	"github.com/contractbot/contractbot/internal/task"
)

// Result is what one pull request, merge group or branch has to say on the
// check of a commit, which it may share with others.
type Result struct {
	Subject task.Task
	Commit  string
	checks.Run
	// Reruns counts the times that someone pressed Re-run.
	Reruns int
}

func (r *Result) columns() []any {
	return []any{asJSON(&r.Subject), &r.Commit, &r.Reruns, asJSON(&r.Run)}
}

// Result returns a subject's last result, which is zero if it has none.
func (s *Store) Result(ctx context.Context, subject task.Task) (Result, error) {
	return orZero(one(ctx, s.reader, (*Result).columns, `SELECT task, sha, reruns, result FROM results WHERE subject = $1`, subject.Key()))
}

// Results returns those that stand on a commit.
func (s *Store) Results(ctx context.Context, repository int64, commit string) ([]Result, error) {
	return all(ctx, s.reader, (*Result).columns,
		`SELECT task, sha, reruns, result FROM results WHERE repository = $1 AND sha = $2 AND open ORDER BY subject`, repository, commit)
}

// SaveResult replaces a subject's result, and has the checks published that it bears on.
func (tx *Tx) SaveResult(subject task.Task, commit string, run checks.Run) {
	left := firstIn(tx, only[string], `SELECT sha FROM results WHERE subject = $1`, subject.Key())
	tx.exec(`INSERT INTO results (subject, task, repository, sha, open, result) VALUES ($1, $2, $3, $4, TRUE, $5)
		ON CONFLICT (subject) DO UPDATE SET sha = $4, open = TRUE, result = $5`, subject.Key(), asJSON(&subject), subject.Repository, commit, asJSON(&run))
	tx.Want(task.ForCheck(subject.Repository, commit))
	if left != commit {
		tx.leave(subject.Repository, left)
	}
}

// CloseResult takes a subject's result off its commit's check, and keeps it.
func (tx *Tx) CloseResult(subject task.Task) {
	tx.leave(subject.Repository, firstIn(tx, only[string], `UPDATE results SET open = FALSE WHERE subject = $1 AND open RETURNING sha`, subject.Key()))
}

// leave lets the others at a commit have its check.
func (tx *Tx) leave(repository int64, commit string) {
	if firstIn(tx, only[bool], `SELECT EXISTS (SELECT 1 FROM results WHERE repository = $1 AND sha = $2 AND open)`, repository, commit) {
		tx.Want(task.ForCheck(repository, commit))
	}
}

// SurveyGroups has those merge groups reviewed that have no result yet.
func (tx *Tx) SurveyGroups(groups []task.Task) {
	for _, group := range groups {
		if !firstIn(tx, only[bool], `SELECT TRUE FROM results WHERE subject = $1`, group.Key()) {
			tx.Want(group)
		}
	}
}

// ReviewGroups has a repository's merge groups reviewed again.
func (tx *Tx) ReviewGroups(repository int64) {
	tx.Want(allIn(tx, taskColumn, `SELECT task FROM results WHERE repository = $1 AND open AND subject LIKE $2`, repository, task.Group+"/%")...)
}
