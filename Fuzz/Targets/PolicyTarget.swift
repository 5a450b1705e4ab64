import Foundation
import MigrationPolicy
import PolicyYAML

/// Loads the input as a policy, and resolves its database.
struct PolicyTarget: FuzzTarget {
  /// What the examples in policies/ do not show.
  private static let rarities = """
    version: 1
    database: "~/${NAME}.sqlite"
    batch_size: 500
    encrypt: high
    tables:
      a: &shared {key: [id], version_column: none, guard: true, when: "x > 0", fields: [no, 2024]}
      s.b:
        <<: *shared
        renamed_from: c
        fields:
          - email: {lookup: {normalize: [trim, lowercase, digits]}, foreign: keep, renamed_from: mail}
          - city: {sensitivity: medium}
          - ssn: {bind: none, into: ssn_ciphertext, when: 'y'}
    """

  func seeds() throws -> [[UInt8]] {
    let examples = try FileManager.default.subpathsOfDirectory(atPath: "policies").filter { $0.hasSuffix(".yaml") }
    let utf16: [UInt8] = [0xFF, 0xFE] + Self.rarities.utf8.flatMap { byte -> [UInt8] in [byte, 0] }
    return try examples.map { Array(try Data(contentsOf: URL(filePath: "policies/\($0)"))) }
      + [Array(Self.rarities.utf8), utf16]
  }

  func test(_ input: [UInt8]) {
    do {
      let policy = try Policy(yaml: input, file: "migrator.yaml")
      precondition(Policy.batchSizes.contains(policy.batchSize))
      precondition(policy.tables.allSatisfy { !$0.fields.isEmpty })
      _ = try policy.database?.resolve(environment: ["HOME": "/home/ada", "NAME": "app"])
    } catch {
      precondition(error.location.map { $0.line > 0 && $0.column > 0 } == true, "an error has no place: \(error)")
    }
  }
}
