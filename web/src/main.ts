/** Small, so that the first page's reads are on their way while the rest of the code arrives and starts up. */

import { prefetchPage } from "./shell/prefetch";
import { followSavedTheme } from "./ui/theme";

followSavedTheme();
void prefetchPage(location).then(() => import("./app"));
