import "./controls.js";
import { goLive } from "./live.js";

goLive();
