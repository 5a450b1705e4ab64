import StoreAPI

/// How every part tells the operator what is going on, and learns that it is to stop.
package final class Reporter {
  /// Every warning so far, each once.
  package private(set) var warnings: [Finding] = []
  let pacer: Pacer

  init(_ setup: Setup) {
    pacer = Pacer(limits: setup.limits, stop: setup.stop, emit: setup.emit)
  }

  package func warn(_ finding: Finding) {
    if warnings.contains(finding) { return }
    warnings.append(finding)
    pacer.emit(.warning(finding))
  }

  package func warn(_ findings: [Finding]) {
    for finding in findings { warn(finding) }
  }

  /// For what `plan` exists to show.
  func repeatWarnings(of plan: Plan) {
    for var finding in plan.warnings where !warnings.contains(finding) {
      warnings.append(finding)
      finding.isFromPlan = true
      pacer.emit(.warning(finding))
    }
  }

  package func announce(_ changes: [SchemaChange]) {
    for change in changes { pacer.emit(.schemaChanged(change)) }
  }

  package func phase<Result>(_ phase: Phase, _ body: () throws -> Result) throws -> Result {
    try pacer.checkStop()
    pacer.emit(.phaseStarted(phase))
    let start = pacer.elapsed
    let result = try body()
    pacer.emit(.phaseFinished(phase, seconds: pacer.elapsed - start))
    return result
  }

  /// Shows how far a table is, and throws if the operator has asked to stop.
  package func advance(_ phase: Phase, in table: TableName, by rows: Int, to done: Int, of total: Int) throws {
    pacer.show(Progress(phase: phase, table: table.description, rows: rows, rowsDone: done, rowsTotal: total))
    try checkSignal()
  }

  package func checkSignal() throws { try pacer.checkSignal() }
}
