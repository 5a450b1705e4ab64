import Discovery

extension Command {
  static let initialize = Command(
    name: "init", summary: "write a policy with the columns that look sensitive",
    details: """
      Judges each column by its name and a sample of its values, and writes a commented policy to a new file.
      For Django, Rails, Prisma, Laravel, Supabase and Core Data it follows the framework, and prints the models' lines.
      It only reads the database, needs no key, and shows no value.
      """,
    flags: [.policy, .database, .json],
    action: { context in
      let path = context.arguments.policyPath ?? Context.defaultPolicyPath
      try NewPolicy.requireVacancy(at: path)
      let policy = try context.database(policy: .unread, loadsKey: false).open(for: .planning) {
        try NewPolicy(writing: Discovery.withCopies(of: $0), to: path, in: FlagPhrasing())
      }
      let isDatabaseSet = context.environment["MIGRATOR_DATABASE"] != nil
      try context.console.report(policy) { InitReport(policy: policy, isDatabaseSet: isDatabaseSet).lines }
      return .done
    })
}
