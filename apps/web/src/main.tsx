import "./jitless.ts";
import "./kit/kit.css";
import { QueryClientProvider } from "@tanstack/react-query";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { queries } from "./api/read.ts";
import { redeemLink } from "./api/session.ts";
import { Entrance } from "./shell/entrance.tsx";
import { restoreTheme } from "./shell/theme.ts";

restoreTheme();

redeemLink().then((refusal) =>
  createRoot(document.getElementById("root") as HTMLElement).render(
    <StrictMode>
      <QueryClientProvider client={queries}>
        <Entrance linkRefusal={refusal} />
      </QueryClientProvider>
    </StrictMode>,
  ),
);
