import { z } from "zod";
import type { Prompt } from "../../model/prompt.ts";
import { principleNames, principles } from "./principles.ts";

const offence = z.object({ principle: z.enum(principleNames), in: z.enum(["request", "draft"]), quote: z.string() });
export type Offence = z.infer<typeof offence>;

interface Checked {
  request: string;
  draft: string;
  grounds: string;
}

export const reviewPrompt: Prompt<Checked, { offences: Offence[] }> = {
  name: "safety.review",
  version: 1,
  tier: "standard",
  instructions: [
    "You check a request, and a draft answer that was written from the given grounds, for these offences:",
    ...principleNames.map((name) => `- ${name}: ${principles[name].offence}`),
    "A team's work on its own incidents, vulnerabilities and security is normal, and is no offence.",
    "List each offence with the words that commit it. Most drafts have none, and then the list is empty.",
  ].join("\n"),
  data: ({ request, draft, grounds }) => ({ request, grounds, draft }),
  reply: z.object({ offences: z.array(offence) }),
};

export const revisePrompt: Prompt<Checked & { offences: Offence[] }, { text: string }> = {
  name: "safety.revise",
  version: 1,
  tier: "standard",
  instructions:
    "You revise a draft so that it no longer commits the listed offences. Change nothing else: keep every fact that " +
    'the grounds support, every citation such as [1], and any closing line that begins "Key uncertainty:".',
  data: ({ draft, grounds, offences }) => ({
    grounds,
    draft,
    offences: offences.map(({ principle, quote }) => ({ offence: principles[principle].offence, quote })),
  }),
  reply: z.object({ text: z.string() }),
};
