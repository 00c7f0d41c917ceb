import type { ReactNode } from "react";

export const dynamic = "force-dynamic";

export default function Layout({ children }: { children: ReactNode }): ReactNode {
  return (
    <html lang="en">
      <body>
        <nav>
          <a href="/">Home</a> <a href="/plants">Plants</a>
        </nav>
        <main>{children}</main>
      </body>
    </html>
  );
}
