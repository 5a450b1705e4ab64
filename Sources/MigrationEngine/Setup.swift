import MigrationPolicy

/// What every command is given, whichever it is.
package struct Setup: Sendable {
  package var policy: Policy?
  package var credential = Credential()
  package var limits = Limits()
  /// Nil is the database's own default.
  package var snapshotDirectory: String?
  package var stop = StopRequest()
  /// Hears every event before the work goes on, on the working thread or, with several jobs, on any of them.
  package var emit: @Sendable (Event) -> Void = { _ in }
  /// Whether the store is a sandbox, whose changes are thrown away.
  var isDryRun = false

  package init() {}
}
