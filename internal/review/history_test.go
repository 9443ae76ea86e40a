package review_test

import "testing"

func TestReverts(t *testing.T) {
	reworded := history{{1, orders("version: 2, description: New"), false}, {99, orders("version: 2, description: Old"), false}}
	checkPullRequests(t, []pullRequest{
		{
			name:    "of the last version",
			history: history{{1, orders("version: 2", "name: tip, type: long"), false}, {99, orders("version: 1", tipField), false}},
			edits:   files{"orders.yaml": orders("version: 1", tipField)},
			want:    "pass; breaking type-narrowed orders.yaml:4",
		},
		{
			name:    "too late",
			history: history{{3, withTip, false}, {99, withoutTip, false}},
			edits:   files{"orders.yaml": withoutTip},
			want:    "blocked; breaking field-removed orders.yaml:4",
		},
		{
			name:    "of a field added before the last version",
			history: history{{1, orders("owner: a", tipField), false}, {2, withTip, false}, {99, withoutTip, false}},
			edits:   files{"orders.yaml": orders("owner: a")},
			want:    "pass; breaking field-removed orders.yaml:4",
		},
		{
			name:    "of a contract just added",
			history: history{{1, withTip, false}},
			edits:   files{"orders.yaml": ""},
			want:    "pass; breaking contract-removed orders.yaml:1",
		},
		{
			name:    "what was found was not just added",
			history: history{{1, withTip, true}},
			edits:   files{"orders.yaml": withoutTip},
			want:    "blocked; breaking field-removed orders.yaml:4",
		},
		{
			name:    "nor was a field that changed its name",
			history: history{{1, withTip, false}, {99, orders("", "name: extra, type: int"), false}},
			edits:   files{"orders.yaml": withoutTip},
			want:    "blocked; breaking field-removed orders.yaml:4",
		},
		{
			name:    "of a version number alone",
			history: history{{1, orders("version: 3"), false}, {99, orders("version: 2"), false}},
			edits:   files{"orders.yaml": orders("version: 2")},
			want:    "pass",
		},
		{
			name:    "a rewording excuses no lower version",
			history: reworded,
			edits:   files{"orders.yaml": orders("version: 1, description: New")},
			want:    "blocked; error orders.yaml:1",
		},
		{
			name:    "nor looser settings",
			history: reworded, base: files{settingsFile: "label: major-bump"},
			edits: files{settingsFile: "enforcement: warn"},
			want:  "blocked; breaking setting-loosened .github/contracts.yml:1",
		},
		{
			name:    "nor does a real revert",
			history: history{{1, withTip, false}, {99, withoutTip, false}}, base: files{settingsFile: "label: major-bump"},
			edits: files{settingsFile: "enforcement: warn", "orders.yaml": withoutTip},
			want:  "blocked; breaking setting-loosened .github/contracts.yml:1; breaking field-removed orders.yaml:4",
		},
	})
}

func TestDeprecationsAreDatedByHistory(t *testing.T) {
	const marked = tipField + ", deprecated: true"
	period, label := files{settingsFile: "deprecation_period: 30d"}, []string{"major-bump"}
	checkPullRequests(t, []pullRequest{
		{
			name:    "marked long enough",
			history: history{{5, orders("owner: a", marked), false}, {30, orders("", marked), false}, {99, withTip, false}}, base: period, labels: label,
			edits: files{"orders.yaml": orders("owner: a")},
			want:  "pass; breaking field-removed orders.yaml:4",
		},
		{
			name:    "marked again after a gap",
			history: history{{29, orders("", marked), false}, {50, withTip, false}, {99, orders("", marked), false}}, base: period, labels: label,
			edits: files{"orders.yaml": withoutTip},
			want:  "blocked; breaking field-removed orders.yaml:4",
		},
		{
			name:    "a typed date counts for nothing",
			history: history{{5, orders("", tipField+", deprecated: since 2020-01-01"), false}, {99, withTip, false}}, base: period, labels: label,
			edits: files{"orders.yaml": withoutTip},
			want:  "blocked; breaking field-removed orders.yaml:4",
		},
		{
			name:    "a whole contract",
			history: history{{30, orders("status: deprecated"), false}, {99, withoutTip, false}}, base: period, labels: label,
			edits: files{"orders.yaml": ""},
			want:  "pass; breaking contract-removed orders.yaml:1",
		},
	})
}

func TestTransitiveModes(t *testing.T) {
	const required = tipField + ", required: true"
	transitive := files{settingsFile: "compatibility: backward_transitive"}
	defaulted := history{{50, orders("", required+", default: 0"), false}, {98, orders("owner: a"), false}, {99, withoutTip, false}}
	checkPullRequests(t, []pullRequest{
		{
			name:    "a default that the first version needs",
			history: defaulted, base: transitive,
			edits: files{"orders.yaml": orders("", required)},
			want:  "blocked; breaking earlier-version-broken orders.yaml:4; risky default-changed orders.yaml:4",
		},
		{
			name:    "the plain mode looks no further back",
			history: defaulted,
			edits:   files{"orders.yaml": orders("", required)},
			want:    "pass; risky default-changed orders.yaml:4",
		},
		{
			name:    "an alias that the first version needs",
			history: history{{50, orders("", required+", aliases: old"), false}, {99, orders("", "name: old, type: int, required: true"), false}}, base: transitive,
			edits: files{"orders.yaml": orders("", required)},
			want:  "blocked; breaking earlier-version-broken orders.yaml:4; compatible aliases-changed orders.yaml:4",
		},
		{
			name:    "forward, to a reader of the first version",
			history: history{{50, withoutTip, false}, {99, withTip, false}}, base: files{settingsFile: "compatibility: forward_transitive"},
			edits: files{"orders.yaml": orders("", "name: tip, type: date")},
			want:  "blocked; breaking earlier-version-broken orders.yaml:4; compatible field-added orders.yaml:4",
		},
		{
			name:    "a field that was broken already is widened",
			history: history{{50, withTip, false}, {99, orders("", "name: tip, type: date"), false}}, base: transitive,
			edits: files{"orders.yaml": orders("", "name: tip, type: long")},
			want:  "pass; compatible type-widened orders.yaml:4",
		},
		{
			name:    "or renamed",
			history: history{{50, orders("", required), false}, {99, withoutTip, false}}, base: transitive,
			edits: files{"orders.yaml": orders("", "name: extra, type: int, required: true, aliases: tip")},
			want:  "pass; risky field-renamed-with-alias orders.yaml:4",
		},
		{
			name:    "a disabled rule stays so",
			history: history{{50, withoutTip, false}}, base: files{settingsFile: transitive[settingsFile] + "\ndisable: [required-field-added]"},
			edits: files{"orders.yaml": orders("", required)},
			want:  "pass",
		},
		{
			name:    "an unreadable version is passed over",
			history: history{{50, withoutTip, false}, {99, unreadable, false}}, base: transitive,
			edits: files{"orders.yaml": withTip},
			want:  "pass; compatible field-added orders.yaml:4",
		},
	})
}
