
// What a person must see to: tables that are suspended or differ, rejects and rollups.

const MOST_PROBLEMS = 10;

/** A command that ends a remedy, with its words as the shell splits them. */
const FINAL_COMMAND = /(?<=: )penstock(?: (?:'[^']*'|\\'|[\w./-])+)+(?<!\.)$/;

function commandLine(command) {
  const button = element("button", "", "Copy");
  const code = element("code", "", command);
  button.addEventListener("click", () => {
    getSelection().selectAllChildren(code);
    navigator.clipboard?.writeText(command).catch(() => {});
  });
  return element("div", "command", code, button);
}

function problem(title, cause, remedy) {
  const command = remedy?.match(FINAL_COMMAND)?.[0] ?? "";
  return element("li", "",
    element("b", "bad", title),
    cause && element("p", "", cause),
    remedy && element("p", "note", remedy.slice(0, remedy.length - command.length)),
    command && commandLine(command));
}

function showAttention(view) {
  const held = Object.entries(view.held["by-table"]);
  const problems = [
    ...view.status.tables.filter(table => stateOf(table) === "suspended" || stateOf(table) === "differs")
      .map(table => [`${table.name} ${table.state === "suspended" ? "is suspended" : "differs from its source"}`, table.reason, table.remedy]),
    ...view["suspended-rollups"].map(({ name, reason, remedy }) => [`The rollup ${name} is suspended`, reason, remedy]),
    held.length > 0 && [
      `${count(run["rejects-held"], "rejected record")} held`,
      `The target lacks changes to ${held.map(([table]) => table).sort().join(", ")}.`,
      `To see why, run: ${view["rejects-command"]}`,
    ],
  ].filter(Boolean);
  byId("attention").hidden = problems.length === 0;
  fill(byId("problems"), [
    ...problems.slice(0, MOST_PROBLEMS).map(parts => problem(...parts)),
    ...(problems.length > MOST_PROBLEMS ? [element("li", "note", `${number(problems.length - MOST_PROBLEMS)} more are in “penstock status”`)] : []),
  ]);
}

function showRollups({ rollups }) {
  byId("rollups").hidden = Object.keys(rollups).length === 0;
  fill(byId("rollup-list"), Object.entries(rollups).map(([name, isSuspended]) => element("li", "",
    element("div", "heading", element("b", "", name), element("span", `pill ${isSuspended ? "bad" : "good"}`, isSuspended ? "Suspended" : "Live")))));
}
