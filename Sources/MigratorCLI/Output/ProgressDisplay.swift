import MigrationEngine
import Wording

/// Owns standard error. A terminal gets a line for each table that is drawn over; a log gets one every few seconds.
struct ProgressDisplay {
  /// To the end of the screen: a window that was made narrower may have broken the line into several. It starts in the
  /// second cell, since tmux takes an erasure from the screen's corner for `clear`, and keeps a copy in its history.
  private static let eraseLine = "\r \u{1B}[J\r"

  private let terminal: Terminal
  private let start = ContinuousClock.now
  private var phase: Phase?
  private var meter: Meter?
  private var waiting: (reason: String, isRate: Bool, until: Double)?
  private var shownAt = 0.0
  /// What is on the terminal's last line. The cursor waits at its start, which a resize does not move it from.
  private var liveLine = ""
  private var isRestoring = false
  private var isClosed = false

  init(terminal: Terminal) {
    self.terminal = terminal
  }

  mutating func show(_ event: Event) {
    guard !isClosed else { return }
    let now = start.duration(to: .now) / .seconds(1)
    var isUrgent = terminal.isInteractive
    switch event {
    case .phaseStarted(let started):
      settle()
      phase = started
      isRestoring = started == .restore
    case .phaseFinished:
      return settle()
    case .batch(var progress), .progress(var progress):
      // A rollback's last sweep would look like a second decryption.
      if isRestoring { progress.phase = .restore }
      if meter?.advance(to: progress, at: now) == true {
        isUrgent = false
      } else {
        settle()
        phase = progress.phase
        meter = Meter(progress, at: now)
      }
      // A limit on the rate holds between batches too; any other wait is over once rows move.
      if let until = waiting?.until, now >= until { waiting = nil }
    case .throttled(let throttle):
      isUrgent = isUrgent || (waiting == nil && throttle.reason != .rate)
      waiting = (
        throttle.message, throttle.reason == .rate, throttle.reason == .rate ? now + throttle.seconds + 2 : now
      )
    case .schemaChanged, .warning:
      return
    }
    guard isUrgent || now - shownAt >= (terminal.isInteractive ? 0.1 : 3) else { return }
    shownAt = now
    draw()
  }

  /// Prints whole lines above the progress.
  func interject(_ lines: [String]) {
    put((liveLine.isEmpty ? "" : Self.eraseLine) + lines.map { $0 + "\n" }.joined() + liveLine)
  }

  mutating func close() {
    settle()
    isClosed = true
  }

  private mutating func draw() {
    let note = waiting.map { "waiting: \($0.reason.printable)" }
    let bare = [phase?.rawValue, note].compactMap(\.self).joined(separator: ", ")
    guard terminal.isInteractive else { return put("migrator: \(meter?.line(note: note) ?? bare)\n") }
    // The last cell stays free, since some terminals wrap as soon as it is filled.
    let width = terminal.width - 1
    let bar = meter?.bar(note: note, isExpected: waiting?.isRate == true, width: width)
    liveLine = (bar ?? "\(bare) ...".clipped(to: width)) + "\r"
    put(Self.eraseLine + liveLine)
  }

  /// Leaves the table's last bar on the screen, and moves on.
  private mutating func settle() {
    if !liveLine.isEmpty {
      put(Self.eraseLine + (meter.map { $0.bar(note: nil, width: terminal.width - 1) + "\n" } ?? ""))
    }
    phase = nil
    meter = nil
    waiting = nil
    liveLine = ""
  }

  /// There is nowhere to report that standard error has failed.
  private func put(_ text: String) { try? StandardStream.error.send(Array(text.utf8)) }
}
