import Foundation
import Testing

/// The real binary, under way.
struct Invocation {
  static let binary = Bundle.main.bundleURL.appending(path: "migrator").path

  let process: Subprocess
  let arguments: [String]
  var sharesServer = false

  /// Returns once such an event has been printed.
  func awaitEvent(_ name: String, where matches: (JSON) -> Bool = { _ in true }) throws {
    var seen = 0
    try waitUntil("\(arguments) prints a \(name) event") {
      let hadEnded = !process.isRunning
      let output = try process.outputSoFar()
      let lines = output.standardOutput.split(separator: "\n", omittingEmptySubsequences: false).dropLast()
      defer { seen = lines.count }
      let events = try lines.dropFirst(seen).map(JSON.init(parsing:))
      if events.contains(where: { $0["event"].text == name && matches($0) }) { return true }
      if hadEnded { throw HarnessError("\(arguments) ended with no such \(name) event; \(output)") }
      return false
    }
  }

  /// Waits for the end, and requires that status unless it is nil. No output may ever hold a secret.
  /// `reason` has to be part of what it printed.
  @discardableResult
  func finish(
    exits status: Int32? = 0, saying reason: String? = nil, sourceLocation: SourceLocation = #_sourceLocation
  ) throws -> Output {
    var output = try process.wait()
    let printed = output.standardOutput + output.standardError
    let leaked = [Fixture.secret, Fixture.key].filter { printed.contains($0) }
    #expect(leaked.isEmpty, "\(arguments) printed a secret; \(output)", sourceLocation: sourceLocation)
    if let status {
      // On a server that other tests use, their transactions may hold up the scrub of a slot.
      let isHeldUp = status == 0 && output.status == 4 && sharesServer && printed.contains("still hold the old slot")
      let actual = isHeldUp ? 0 : output.status
      try #require(actual == status, "\(arguments) ended with \(output)", sourceLocation: sourceLocation)
    }
    if let reason {
      #expect(printed.contains(reason), "\(arguments) gave another reason; \(output)", sourceLocation: sourceLocation)
    }
    if arguments.contains("--json") && output.status < 128 {
      output.objects = try Output.objects(in: output.standardOutput)
    }
    return output
  }
}
