import MigrationEngine

/// A command line's checked values.
struct Arguments {
  var operands: [String] = []
  var policyPath: String?
  var database: String?
  var keyPath: String?
  var keyCommand: String?
  var passphrasePath: String?
  var newKeyPath: String?
  var outputPath: String?
  var isDryRun = false
  var printsMarkdown = false
  var plan = PlanArguments()
  var cipher = CipherArguments()
  var keys = KeysArguments()
  var transfer = TransferArguments()
  var report = ReportArguments()
  var run = Run.Options()
  var rollback = Rollback.Options()
  var rotation = Rotation.Options()
  var finalize = Finalize.Options()
  var verify = Verify.Options()

  // These are of flags that several commands have. Each gives them to its own options.
  var limits = Limits()
  var snapshotDirectory: String?
  var owner: String?
  var consent = Consent()
  var scrub = ScrubChoice.limited
  var ignoresUnlisted = false
  var isConfirmed = false
}
