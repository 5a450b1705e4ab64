import MigrationEngine
import StoreAPI
import Synchronization
import Wording

/// Everything that the program prints. Results go to standard output; progress, warnings and errors to standard error.
/// It may be used from any thread.
final class Console: Sendable {
  enum Format {
    case text
    /// One JSON object.
    case object
    /// JSON Lines, of which `finished` is the last.
    case events
  }

  private struct State {
    var display: ProgressDisplay
    var encoder = EventEncoder()
    /// They come in bursts, and wait to be grouped until something else is shown.
    var warnings: [Finding] = []
    /// After the last line, or a write that failed, nothing more goes to standard output.
    var isOutputClosed = false
  }

  let format: Format
  let phrasing: FlagPhrasing
  private let terminal: Terminal
  private let stop: StopRequest
  private let state: Mutex<State>

  init(format: Format, phrasing: FlagPhrasing, terminal: Terminal, stop: StopRequest) {
    self.format = format
    self.phrasing = phrasing
    self.terminal = terminal
    self.stop = stop
    state = Mutex(State(display: ProgressDisplay(terminal: terminal)))
  }

  func show(_ event: Event) {
    if format == .events {
      state.withLock { state in
        guard !state.isOutputClosed else { return }
        do {
          try StandardStream.output.send(state.encoder.line(for: event))
        } catch {
          state.isOutputClosed = true
          stop.request(because: Self.outputFailure(error).message)
        }
      }
    } else if case .warning(let finding) = event {
      state.withLock { $0.warnings.append(finding) }
    } else {
      showWarnings()
      state.withLock { $0.display.show(event) }
    }
  }

  /// Shows those that are waiting.
  func showWarnings() {
    state.withLock { state in
      guard !state.warnings.isEmpty else { return }
      state.display.interject(lines(ofWarnings: state.warnings))
      state.warnings = []
    }
  }

  func note(_ message: String) { tell(["migrator: \(message.printable)"]) }

  func warn(_ message: String, hint: Advice?) { tell([labelled("warning", .yellow, message)] + lines(ofHint: hint)) }

  func print(_ lines: [String]) throws(MigrationError) {
    try conclude { _ in Array(lines.map { $0.printable + "\n" }.joined().utf8) }
  }

  /// The whole result of a command that has no events.
  func report(_ value: some Encodable, text: () -> [String]) throws(MigrationError) {
    if format == .text { return try print(text()) }
    try conclude { _ in try JSON.bytes(of: value) + [UInt8(ascii: "\n")] }
  }

  /// Its text is written as it is, since a database will read it.
  func report(_ script: SchemaScript) throws(MigrationError) {
    if format == .text { return try conclude { _ in Array(script.text.utf8) } }
    try report(script) { [] }
  }

  func report(_ plan: Plan, of direction: Plan.Direction) throws(MigrationError) -> ExitStatus {
    try report(plan) { PlanReport(plan: plan, direction: direction, phrasing: phrasing).lines }
    if plan.blockers.isEmpty { return .done }
    explain(Ending(MigrationError(blockers: plan.blockers)).summary)
    return .blocked
  }

  /// The exit status tells what became of the database, even if the last line cannot be written.
  func finish(_ summary: Summary) -> ExitStatus {
    end(with: Ending(summary: summary))
    return ExitStatus(summary.status)
  }

  func fail(_ error: MigrationError) -> ExitStatus {
    end(with: Ending(error))
    return ExitStatus(error.kind)
  }

  /// Says on standard error why a command is not done.
  func explain(_ summary: Summary) {
    switch summary.status {
    case .done: break
    case .stopped: tell(["migrator: \(summary.message.printable)"] + lines(ofHint: summary.hint))
    case .failed: tell([labelled("error", .red, summary.message)] + lines(ofHint: summary.hint))
    }
  }

  private func end(with ending: Ending) {
    do {
      if format == .events {
        try conclude { try $0.line(for: ending) }
      } else {
        try report(ending) { SummaryReport(summary: ending.summary, phrasing: phrasing).lines }
      }
    } catch {
      warn(error.message, hint: nil)
    }
    let groups = FindingGroup.all(in: ending.blockers, showing: FindingGroup.shownBlockers)
    if !groups.isEmpty { tell(groups.flatMap { lines(of: $0, as: "blocker", .red) }) }
    explain(ending.summary)
  }

  /// Writes the last of standard output.
  private func conclude(_ bytes: (inout EventEncoder) throws -> [UInt8]) throws(MigrationError) {
    showWarnings()
    do {
      try state.withLock { state in
        guard !state.isOutputClosed else { return }
        state.isOutputClosed = true
        state.display.close()
        try StandardStream.output.send(bytes(&state.encoder))
      }
    } catch {
      throw Self.outputFailure(error)
    }
  }

  private static func outputFailure(_ error: any Error) -> MigrationError {
    guard let error = error as? StandardStream.WriteError else { return MigrationError(error) }
    return MigrationError(
      .failed, "cannot write to standard output: \(error.reason)", hint: "check the pipe or the file that it goes to")
  }

  private func tell(_ lines: [String]) {
    showWarnings()
    state.withLock { $0.display.interject(lines) }
  }

  /// What a plan has shown in full gets one line for each kind.
  private func lines(ofWarnings warnings: [Finding]) -> [String] {
    let repeated = FindingGroup.all(in: warnings.filter(\.isFromPlan), showing: 1).map { group in
      let others = group.others.isEmpty ? "" : ", and \(group.others.count.grouped) more of this kind"
      return labelled("warning", .yellow, "\(group.shown[0].message) [\(group.code.rawValue)]\(others)")
    }
    let fresh = FindingGroup.all(in: warnings.filter { !$0.isFromPlan }, showing: FindingGroup.shownWarnings)
    return repeated + fresh.flatMap { lines(of: $0, as: "warning", .yellow) }
  }

  private func lines(of group: FindingGroup, as label: String, _ color: Terminal.Color) -> [String] {
    func line(_ message: String) -> String { labelled(label, color, "\(message) [\(group.code.rawValue)]") }
    return group.shown.flatMap { [line($0.message)] + lines(ofHint: $0.remedy) }
      + (group.remainder.map { [line($0)] } ?? [])
  }

  private func lines(ofHint hint: Advice?) -> [String] {
    hint.flatMap { $0.isEmpty ? nil : [labelled("hint", .cyan, $0.text(in: phrasing))] } ?? []
  }

  private func labelled(_ label: String, _ color: Terminal.Color, _ message: String) -> String {
    "migrator: \(terminal.paint(label + ":", color)) \(message.printable)"
  }
}
