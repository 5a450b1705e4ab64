import Wording

extension State {
  /// What follows a run that has passed its validation.
  package var stepAfterRun: Advice {
    let twins = tables.flatMap(\.listedFields).filter { $0.twin != nil && $0.plaintext == .kept }
    if twins.contains(where: { $0.isSwitched != true }) {
      return
        "have the application write each twin and then read it; once no build uses the plaintext columns, `\(command: .run, .prefer("ciphertext"))`"
    }
    if !twins.isEmpty { return "`\(command: .finalize, .yes)` empties the plaintext beside the twins" }
    guard liveMigrations.contains(where: { $0.snapshot.status == .ready }) else {
      return "`\(command: .verify)` checks every value again"
    }
    return
      "`\(command: .verify)` once the application has been writing for a while; then `\(command: .finalize, .yes)` deletes the snapshot"
  }

  /// What follows `prepare`.
  package static let stepAfterPrepare: Advice =
    "deploy an application that reads both forms and writes the new one; once no older build runs, `\(command: .run)`"
}
