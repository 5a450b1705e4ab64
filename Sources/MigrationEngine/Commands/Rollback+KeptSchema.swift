import Wording

extension Rollback {
  /// No lock keeps ciphertext out, so the rows are read again until none has come.
  func finishKeepingSchema(_ steps: [any Step]) throws -> Summary {
    var sealed = 0
    for sweep in 0...Run.sweeps {
      try ledger.transaction { _ in try tables.walker.clear([.decrypt]) }
      sealed = try countSealedValues()
      guard sealed > 0, sweep < Run.sweeps else { break }
      for tally in try decrypt(steps).values { summary.add(tally, only: Outcome.undone) }
    }
    summary.message = "\(undoneValues), and kept the schema"
    guard sealed == 0 else {
      summary.end(
        .stopped, "\(summary.message); ciphertext keeps arriving",
        hint: "make the application write plaintext, then repeat the command")
      return summary
    }
    summary.hint =
      "if the application still seals, stop that and repeat this; then deploy the build that knows no encryption, "
      + "and end with the same `rollback` without \(option: .keepSchema)"
    return summary
  }

  private func countSealedValues() throws -> Int {
    try reporter.phase(.validate) {
      try ledger.state.tables.reduce(0) { count, table in
        guard case let fields = leavingFields(of: table), !fields.isEmpty else { return count }
        let layout = try tables.layout(fields, of: table, for: .reading, consent: options.consent)
        return layout.slots.isEmpty ? count : try count + tables.validate(layout, mode: .transient).counts[.sealed]
      }
    }
  }
}
