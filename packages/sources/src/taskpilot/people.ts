import type { Shape } from "../json/shape.ts";

export const taskpilotPeople: Shape = {
  recognises: (record) => record.has("id", "name", "email") && !record.has("title"),
  read(user, intake) {
    intake.addMember({
      name: user.text("email")?.split("@")[0] ?? user.text("name") ?? "",
      kind: "person",
      aliases: ["id", "name", "email"].flatMap((field) => user.text(field) ?? []),
      manager: user.text("manager"),
      zone: user.text("timezone"),
      skills: user.texts("skills"),
    });
    return [];
  },
};
