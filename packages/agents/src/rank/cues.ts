import { words } from "../language/pattern.ts";

export const SERVER_ERRORS = words(
  "5xx|50[0234] errors?|50[0234]s|(?:http|status|returns?|returning) 50[0234]|internal server errors?|bad gateway",
);
export const LIVE_SYSTEM = words("prod|production|staging");
export const USERS_AFFECTED = words(
  "customers?|(?:users?|clients) (?:are|cannot|can't|report\\w*|affected)|affect\\w* (?:\\w+ ){0,3}users",
);
export const BLOCKS_OTHERS = words("(?:is|are|it's) blocking|blocks (?:the|our|all|us)|blocker for|release blocker");
export const STUCK = words("stuck|expired|credentials");
export const ROUTINE = words("(?:daily|weekly|monthly|quarterly|status) (?:\\w+ )?(?:report|update|summary)");
