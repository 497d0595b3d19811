//! Replays a golden file: scripts, each with the output and the exit code that the release gave.

use crate::compare::Comparison;
use crate::fixtures::{Workspace, golden};

/// One script and what it gave.
#[derive(Default)]
struct Step {
    line_number: usize,
    script: String,
    exit_code: i32,
    comparison: Comparison,
    output: String,
}

/// Runs the steps of a golden file in order, in one workspace, and reports all that fail.
#[track_caller]
pub fn replay(name: &str) {
    let steps = parse(&golden(name));
    assert!(!steps.is_empty(), "{name} has no steps");
    let workspace = Workspace::new();
    let mut failures = Vec::new();
    for step in steps {
        if let Err(problem) = step.run(&workspace) {
            failures.push(format!("golden/{name}:{}\n$ {}{problem}", step.line_number, step.script));
        }
    }
    assert!(failures.is_empty(), "this differs from the release:\n\n{}", failures.join("\n\n"));
}

impl Step {
    fn run(&self, workspace: &Workspace) -> Result<(), String> {
        let run = workspace.shell(&self.script);
        if run.code != self.exit_code {
            return Err(format!("exit code {}, not {}\n{}{}", run.code, self.exit_code, run.out, run.err));
        }
        let output = str::from_utf8(&run.bytes).map_err(|error| error.to_string())?;
        self.comparison.check(&self.output, output)
    }

    fn set(&mut self, setting: &str) {
        match setting.split_once(' ') {
            Some(("exit", code)) => self.exit_code = code.parse().unwrap(),
            Some(("more", "lines")) => self.comparison = Comparison::MoreLines,
            Some(("more", "keys")) => self.comparison = Comparison::MoreKeys,
            _ => panic!("the step at line {} has the unknown setting {setting:?}", self.line_number),
        }
    }
}

fn parse(transcript: &str) -> Vec<Step> {
    let mut steps = Vec::new();
    for (line_number, line) in (1..).zip(transcript.lines()) {
        let (marker, text) = line.split_once(' ').unwrap_or((line, ""));
        match (marker, steps.last_mut()) {
            ("" | "#", _) => {}
            ("$", _) => steps.push(Step { line_number, script: format!("{text}\n"), ..Step::default() }),
            (">", Some(step)) => step.script.extend([text, "\n"]),
            ("?", Some(step)) => text.split(", ").for_each(|setting| step.set(setting)),
            ("|", Some(step)) => step.output.extend([text, "\n"]),
            _ => panic!("line {line_number} belongs to no step: {line}"),
        }
    }
    steps
}
