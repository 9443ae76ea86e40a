package cli_test

import (
	"os"
	"os/exec"
	"strings"
	"testing"
)

func TestTheManualListsTheRulesAsTheyAre(t *testing.T) {
	table, err := exec.CommandContext(t.Context(), "contractbot", "rules", "--format", "markdown").Output()
	if err != nil {
		t.Fatal(err)
	}
	page, err := os.ReadFile("../../docs/rules.md")
	if err != nil {
		t.Fatal(err)
	}
	if !strings.HasSuffix(strings.ReplaceAll(string(page), "\r", ""), "\n\n"+string(table)) {
		t.Error("docs/rules.md must end with the output of: contractbot rules --format markdown")
	}
}
