import "./controls.js";
import "./downloads.js";
import { goLive } from "./live.js";

goLive();
