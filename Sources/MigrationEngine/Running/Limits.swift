/// How hard a command may press on the database. Times are in seconds.
package struct Limits: Sendable {
  /// A limit at which a command stops, and what the operator knows it as.
  package struct Cap<Amount: Sendable>: Sendable {
    let amount: Amount
    let name: String

    package init(_ amount: Amount, named name: String) {
      self.amount = amount
      self.name = name
    }

    var stop: Stop { Stop(reason: "\(name) was reached") }
  }

  /// Overrides the policy's.
  package var batchSize: Int?
  package var maxBatches: Cap<Int>?
  package var maxDuration: Cap<Double>?
  /// Rows a second.
  package var maxRate: Double?
  /// How far a replica may be behind.
  package var maxLag: Double?
  /// How long to keep trying for one lock or a lost connection.
  package var maxWait = 60.0
  /// How long one lock may keep the application out of a Postgres table.
  package var maxLock = 2.0
  package var jobs = 1
  /// For a command that commits nothing: `maxBatches` then limits the batches that it reads.
  package var countsPagesAsBatches = false

  package init() {}
}
